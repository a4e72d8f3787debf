from decimal import Decimal

import httpx
import pytest
from gating import AGENT, only_proposal
from network import Lossy, losing

from countersign import (
    CountersignError,
    Refused,
    gated,
)

pytestmark = pytest.mark.usefixtures("gate_environment")


def test_without_the_server_nothing_runs(server, name, pay, paid):
    client = server.client(AGENT, attempts=1, http=losing("/start", delivered=False))
    with pytest.raises(CountersignError):
        gated(pay, action="py_allow", client=client, wait=0)(name)
    assert (paid, only_proposal(server, name)["status"]) == ([], "approved")


@pytest.fixture
def short_outages(monkeypatch):
    monkeypatch.setattr("countersign._api.OUTAGE_PAUSE_S", 0)


def test_a_start_whose_answers_are_all_lost_ends_with_no_effect(server, name, pay, paid, short_outages):
    class Outage(Lossy):
        def handle_request(self, request):
            if request.url.path.endswith("/finish") and self.route == "/start":
                self.route, self.times, self.delivered = "/finish", 3, False
            return super().handle_request(request)

    http = httpx.Client(transport=Outage("/start", times=1, delivered=True))
    with pytest.raises(Refused, match="did not arrive"):
        gated(pay, action="py_allow", client=server.client(AGENT, attempts=1, http=http))(name)
    assert (paid, only_proposal(server, name)["status"]) == ([], "failed")


def test_an_interrupted_start_is_given_back(server, name, pay, paid):
    class Interrupted(httpx.HTTPTransport):
        def handle_request(self, request):
            response = super().handle_request(request)
            if request.url.path.endswith("/start"):
                response.read()
                raise KeyboardInterrupt
            return response

    client = server.client(AGENT, http=httpx.Client(transport=Interrupted(verify=False)))
    with pytest.raises(KeyboardInterrupt):
        gated(pay, action="py_allow", client=client)(name)
    assert (paid, only_proposal(server, name)["status"]) == ([], "failed")


def test_a_lost_start_does_not_end_the_work_of_another_call(server, name):
    client = server.client(AGENT)
    proposal = client.wait(client.propose("py_allow", {"name": name}))
    started = client.start(proposal)
    with pytest.raises(CountersignError):
        server.client(AGENT, attempts=1, http=losing("/start")).start(proposal)
    assert client.finish(started, "done").status == "executed"


@pytest.mark.parametrize("route", ["-1", "/start"])
def test_a_call_outlasts_an_outage(server, name, pay, paid, route, short_outages):
    client = server.client(AGENT, attempts=1, http=losing(route, times=3, delivered=False))
    gated(pay, action="py_ask", client=client, on_pending=lambda it: server.approve(it.id))(name)
    assert len(paid) == 1


def test_a_wait_for_an_id_fails_if_the_server_has_never_answered(server):
    with pytest.raises(CountersignError, match="did not answer"):
        server.client(AGENT, attempts=1, http=losing("-1", delivered=False)).wait("a-1")


def test_a_lost_report_does_not_lose_the_result(server, name, pay, caplog, no_backoff):
    client = server.client(AGENT, http=losing("/finish", times=6, delivered=False))
    pay = gated(pay, action="py_allow", client=client, wait=0)
    assert pay(name).amount == Decimal("1.10")
    assert "could not be reported" in caplog.text
    assert client.finish(only_proposal(server, name)["id"], "done").status == "executed"
