import uuid
from collections.abc import Iterator
from decimal import Decimal

import pytest
from gating import AGENT, Receipt
from real_server import Server


@pytest.fixture(scope="session")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    """The built program, serving the actions and rules of every `countersign.yaml` under this folder."""
    with Server.started(tmp_path_factory.mktemp("server")) as started:
        yield started


@pytest.fixture
def anyio_backend() -> str:
    return "asyncio"


@pytest.fixture
def name() -> str:
    """A target and a key that no other test uses."""
    return f"n{uuid.uuid4().hex}"


@pytest.fixture
def no_backoff(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("countersign._http.FIRST_BACKOFF_S", 0)


@pytest.fixture
def gate_environment(server, monkeypatch):
    monkeypatch.setenv("COUNTERSIGN_URL", server.url)
    monkeypatch.setenv("COUNTERSIGN_TOKEN", server.token(AGENT))


@pytest.fixture
def paid():
    return []


@pytest.fixture
def pay(paid):
    def pay(name: str, amount: Decimal = Decimal("1.10")) -> Receipt:
        paid.append(amount)
        return Receipt(2**63 + 1, amount)

    return pay
