import inspect
import pickle
import socket
import traceback
from decimal import Decimal

import httpx
import pytest
from network import losing

from countersign import AGAIN_TOOL, WAIT_TOOL, AsyncCountersign, Countersign, CountersignError, start_run

AGENT = "python-agent"


@pytest.fixture
def closed_url():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


def test_a_proposal_is_waited_for_in_vain_approved_and_replayed(server, name):
    client, args = server.client(AGENT), {"name": name, "text": "Zoë 😀"}
    proposal = client.propose("py_save", args, key=name)
    assert client.wait(proposal, wait=0.05).status == "pending"
    server.approve(proposal.id)
    assert client.wait(proposal.id).outcome == "done"
    assert (server.folder / "files" / name).read_bytes().decode() == "Zoë 😀"
    assert client.propose("py_save", args, key=name).replayed


@pytest.mark.anyio
async def test_the_async_client_revises_and_cancels(server, name):
    client = server.async_client(AGENT)
    first = await client.propose("py_save", {"name": name, "text": "a"})
    second = await client.revise(first, {"name": name, "text": "b"})
    assert (await client.get(first)).current.id == second.id
    assert (await client.cancel(second)).status == "cancelled"


def test_both_clients_have_the_same_methods():
    def surface(kind):
        return {name: inspect.signature(it) for name, it in vars(kind).items() if inspect.isfunction(it)}

    assert surface(Countersign) == surface(AsyncCountersign) != {}


def test_a_proposal_starts_once_although_the_answer_is_lost(server, name, no_backoff):
    client = server.client(AGENT, http=losing("/start"))
    proposal = client.wait(client.propose("py_allow", {"name": name}))
    started = client.start(proposal)
    assert started.args == {"name": name}
    with pytest.raises(CountersignError) as second:
        client.start(proposal)
    assert (second.value.http_status, second.value.proposal.outcome) == (409, "unknown")
    assert client.finish(started, "done", {"id": 7}).result == {"id": 7}


def test_a_lost_answer_makes_no_second_proposal(server, name, no_backoff):
    server.client(AGENT, http=losing("/proposals")).propose("py_save", {"name": name, "text": ""})
    assert len(server.ask("reviewer", "GET", f"/v1/proposals?target=py/{name}")["items"]) == 1


def test_a_handoff_narrows_and_a_missing_one_never_falls_back(server, name, monkeypatch):
    monkeypatch.setenv("COUNTERSIGN_TOKEN", server.token(AGENT))
    client = Countersign(url=server.url)
    handoff = client.hand_off(ttl="5m", actions=["py_save"], targets=["py/other"])
    narrow = client.with_token(handoff.token)
    assert [action.name for action in narrow.actions()] == ["py_save"]
    assert narrow.propose("py_save", {"name": name, "text": ""}).code == "out_of_scope"
    assert handoff.token not in repr(handoff)
    with pytest.raises(ValueError, match="Pass `token`"):
        client.with_token(handoff.requester_token)


@pytest.mark.parametrize("id", ["..", "../actions", "a?b"])
def test_an_id_cannot_name_another_route(server, id):
    with pytest.raises(CountersignError) as caught:
        server.client(AGENT).get(id)
    assert caught.value.code in ("not_found", "invalid_request")


def test_plain_http_ignores_a_proxy_in_the_environment(server, closed_url, monkeypatch):
    monkeypatch.setenv("http_proxy", closed_url)
    monkeypatch.setenv("no_proxy", "")
    assert server.client(AGENT, attempts=1).actions()


def test_the_largest_exact_integer_arrives(server, name):
    assert server.client(AGENT).propose("py_ask", {"name": name, "n": 2**53 - 1}).args["n"] == 2**53 - 1


CYCLE = []
CYCLE.append(CYCLE)


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (float("nan"), "is nan"),
        (float("-inf"), "is -inf"),
        (2**53, "Send it as a string"),
        (Decimal("1.5"), "is a Decimal"),
        ({1: "a"}, "key that is not a string"),
        (CYCLE, "contains itself"),
    ],
)
def test_what_json_would_change_is_refused_before_it_is_sent(closed_url, value, reason):
    with pytest.raises((TypeError, ValueError), match=rf"`args\.list\[0\].*{reason}"):
        Countersign(url=closed_url, token="t").propose("pay", {"list": [value]})


def test_an_error_shows_no_token_even_with_its_local_variables(closed_url, no_backoff):
    client = Countersign(url=closed_url, token="se" + "cret-token")
    with pytest.raises(CountersignError) as caught:
        client.propose("pay", {})
    report = traceback.TracebackException.from_exception(caught.value, capture_locals=True)
    assert "cret-token" not in "".join(report.format()) + repr(vars(client._http))
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.code, copy.outcome, str(copy)) == ("unreachable", "none", str(caught.value))


@pytest.mark.parametrize(
    "options", [{"token": "sec\nret"}, {"url": "http://me:sec@127.0.0.1"}, {"url": "sec:7411"}, {"url": "http://h:sec"}]
)
def test_a_bad_setting_is_refused_without_being_quoted(options):
    with pytest.raises(ValueError, match=r"token|URL") as caught:
        Countersign(**{"token": "t", **options})
    assert "sec" not in str(caught.value)


def test_retry_after_is_waited_for(monkeypatch):
    pauses, replies = (
        [],
        iter([httpx.Response(503, headers={"retry-after": "7"}), httpx.Response(200, json={"items": []})]),
    )
    monkeypatch.setattr("time.sleep", pauses.append)
    Countersign(token="t", http=httpx.Client(transport=httpx.MockTransport(lambda _: next(replies)))).actions()
    assert [int(pause) for pause in pauses] == [7]


def test_a_run_joins_a_repeat_after_a_restart_and_writes_again_on_purpose(server, name):
    args, pending = {"name": name, "text": "a"}, []
    first = start_run(server.client(AGENT), id=name, wait=0, on_pending=pending.append).call("py_save", args)
    assert [first["status"], first["id"]] == ["pending", *(proposal.id for proposal in pending)]
    server.approve(first["id"])
    run = start_run(server.client(AGENT), id=name, on_pending=lambda proposal: server.approve(proposal.id))
    assert run.call(WAIT_TOOL, {"id": first["id"]})["outcome"] == "done"
    assert run.call("py_save", args)["repeated"]
    second = run.call(AGAIN_TOOL, {"id": first["id"]})
    assert [(it.id, it.outcome) for it in run.proposals()] == [(first["id"], "done"), (second["id"], "done")]


@pytest.mark.parametrize(
    ("tool", "args"), [("py_save", "text"), ("py_save", {"n": float("nan")}), (WAIT_TOOL, {}), ("missing", {})]
)
def test_a_models_mistake_is_a_result(server, tool, args):
    assert start_run(server.client(AGENT)).call(tool, args)["note"] == "Nothing was proposed."
