import asyncio
import functools
import inspect
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import anyio
import httpx
import pytest
from gating import AGENT, Account, Receipt, only_proposal

from countersign import (
    AlreadyDone,
    OutcomeUnknown,
    Refused,
    StillWaiting,
    current_start,
    gate_of,
    gated,
    start_run,
    using,
)

pytestmark = pytest.mark.usefixtures("gate_environment")


class Declined(Exception):
    pass


def test_a_function_runs_once_after_approval_and_a_replay_gives_its_typed_result(server, name, pay, paid):
    pay = gated(pay, action="py_ask", key=lambda args: args["name"], wait=0)
    with pytest.raises(StillWaiting) as waiting:
        pay(name)
    assert (paid, waiting.value.proposal.args) == ([], {"name": name, "amount": "1.10"})
    server.approve(waiting.value.proposal.id)
    assert pay(name) == pay(name=name) == Receipt(2**63 + 1, Decimal("1.10"))
    assert len(paid) == 1


def test_an_edit_is_what_runs(server, name, pay, paid):
    def edit(proposal):
        server.approve(server.edit(proposal.id, {"name": name, "amount": "0.30"}))

    pay = gated(pay, action="py_ask", on_pending=edit)
    with using(key=name):
        assert pay(name, Decimal(5)).amount == pay(name, Decimal(5)).amount == Decimal("0.30")
    assert paid == [Decimal("0.30")]


def test_an_edit_that_does_not_fit_the_function_ends_with_no_effect(server, name, pay, paid):
    def edit(proposal):
        server.approve(server.edit(proposal.id, {"name": name, "amount": "plenty"}))

    with pytest.raises(Refused, match=r"no effect.*`amount`"):
        gated(pay, action="py_ask", on_pending=edit)(name)
    assert paid == []


def test_a_rejection_raises_with_its_reason(server, name, pay, paid):
    with pytest.raises(Refused, match=r"rejected.*Not today"):
        gated(pay, action="py_ask", on_pending=lambda it: server.reject(it.id, "Not today"))(name)
    assert paid == []


def test_a_stop_after_the_approval_keeps_it_from_running(server, name, pay, paid):
    def approve_and_stop(proposal):
        server.approve(proposal.id)
        server.ask("editor", "POST", "/v1/stops", {"scope": {"target": f"py/{name}"}, "reason": "Hold."})

    with pytest.raises(Refused, match="stopped"):
        gated(pay, action="py_ask", on_pending=approve_and_stop)(name)
    assert paid == []


def test_a_nested_call_that_did_not_run_does_not_say_so_of_the_outer_one(server, name):
    inner = gated(lambda name: None, action="py_ask", wait=0)
    with pytest.raises(OutcomeUnknown, match="ran in part") as raised:
        gated(lambda name: inner(f"{name}-2"), action="py_allow")(name)
    assert isinstance(raised.value.__cause__, StillWaiting)
    assert raised.value.proposal.id == only_proposal(server, name)["id"]


def test_a_key_may_be_an_integer_and_a_number_may_stand_for_a_decimal(server, name, pay, paid):
    keyed = gated(pay, action="py_allow", key=lambda args: int(name[1:], 16))
    keyed(name, 15)
    assert keyed(name, Decimal(15)).amount == 15
    assert (paid, only_proposal(server, name)["args"]["amount"]) == ([15], "15")
    with pytest.raises(TypeError, match="`key` of py_allow"):
        gated(pay, action="py_allow", key=lambda args: "")(name)


@pytest.mark.parametrize("error", [TimeoutError("https://key:secret@bank"), KeyboardInterrupt("secret")])
def test_an_exception_is_unknown_and_its_message_is_not_recorded(server, name, error):
    @gated(action="py_allow", no_effect=Declined)
    def pay(name: str):
        raise error

    with pytest.raises(type(error)):
        pay(name)
    with pytest.raises(OutcomeUnknown):
        pay(name)
    assert only_proposal(server, name)["status"] == "unknown"
    assert "secret" not in str(only_proposal(server, name))


def test_a_repeat_keeps_to_its_wait_while_another_call_is_running_it(server, name):
    def in_run(name: str):
        run = start_run(server.client(AGENT), id=name, functions=[pay], wait=0.05)
        return run.call("py_allow", {"name": name})

    @gated(action="py_allow", wait=0.05)
    def pay(name: str):
        started = time.monotonic()
        if name.endswith("-run"):
            status = in_run(name)["status"]
        else:
            with pytest.raises(OutcomeUnknown) as repeat:
                pay(name)
            status = repeat.value.proposal.status
        return [status, time.monotonic() - started < 15]

    assert pay(name) == in_run(f"{name}-run")["result"] == ["executing", True]


def test_an_exception_that_proves_no_effect_allows_a_revision(server, name):
    answers = [Declined("No funds."), None]

    @gated(action="py_allow", no_effect=Declined, key=lambda args: args["name"])
    def pay(name: str):
        if error := answers.pop(0):
            raise error
        return "paid"

    with pytest.raises(Declined):
        pay(name)
    with pytest.raises(Refused, match=r"No funds.*using\(revises=") as refused:
        pay(name)
    with using(revises=refused.value.proposal.id):
        assert pay(name) == "paid"


@pytest.mark.parametrize(
    ("make", "options"),
    [
        (object, {}),
        (lambda: float("nan"), {}),
        (lambda: "x" * 5_000_000, {}),
        (lambda: "password", {"keep_result": False}),
    ],
)
def test_a_result_that_is_not_recorded_is_still_returned_and_done(server, name, make, options):
    value = make()
    pay = gated(lambda name: value, action="py_allow", **options)
    assert pay(name) is value
    with pytest.raises(AlreadyDone, match="not on record"):
        pay(name)


def test_none_is_a_result_like_any_other(name):
    pay = gated(lambda name: None, action="py_allow")
    assert [pay(name), pay(name)] == [None, None]


def test_calls_that_race_run_it_once(name):
    calls, barrier = [], threading.Barrier(4)

    @gated(action="py_allow", key=lambda args: args["name"])
    def pay(name: str) -> str:
        calls.append(name)
        return current_start().key

    def race(_):
        barrier.wait()
        return pay(name)

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(race, range(4)))) == 1
    assert calls == [name]


def test_a_repeat_without_a_key_warns_and_a_read_is_never_one(name, pay, paid, caplog):
    write = gated(pay, action="py_allow")
    assert write(name) == write(name)
    assert len(paid) == 1
    assert "Nothing new was run" in caplog.text
    read = gated(lambda name: paid.append(0) or len(paid), action="py_read")
    assert [read(name), read(name)] == [2, 3]


def test_a_method_gets_what_is_omitted_and_never_another_instances_result(server, name):
    mine, other, session = Account(), Account(), threading.Event()
    assert mine.pay(name, 2**64, session) == 2**64
    assert mine.paid == [(2**64, session)]
    assert only_proposal(server, name)["args"] == {"name": name, "id": str(2**64)}
    with pytest.raises(AlreadyDone, match="a key of its own"):
        other.pay(name, 2**64, session)
    assert other.paid == []


def test_a_key_that_the_action_derives_replays_a_method(name):
    assert Account.open(name) == Account.open(name) == "Account"


def test_a_key_does_not_reach_a_nested_call(server, name):
    inner = gated(lambda name: "inner", action="py_allow")
    outer = gated(lambda name: inner(f"{name}-2"), action="py_allow")
    with using(key=name):
        assert outer(name) == "inner"


def test_an_action_that_the_executor_performs_never_calls_the_function(server, name):
    @gated(action="py_save", on_pending=lambda it: server.approve(it.id))
    def save(name: str, text: str) -> None:
        raise AssertionError

    save(name, "a")
    assert (server.folder / "files" / name).read_text() == "a"


def test_an_async_function_serves_several_event_loops_and_is_unknown_when_cancelled(server, name):
    @gated(action="py_allow")
    async def pay(name: str, cancel: bool = False) -> str:
        if cancel:
            asyncio.current_task().cancel()
        await asyncio.sleep(0)
        return current_start().args["name"]

    assert inspect.iscoroutinefunction(pay)
    assert asyncio.run(pay(f"{name}-1")) == f"{name}-1"
    with pytest.raises(asyncio.CancelledError):
        asyncio.run(pay(name, cancel=True))
    assert server.client(AGENT).get(only_proposal(server, name)["id"]).status == "unknown"


@pytest.mark.anyio
async def test_stop_iteration_from_a_function_is_an_exception_like_any_other(server, name):
    pay = gated(lambda name: next(iter(())), action="py_allow")
    with pytest.raises(StopIteration):
        pay(name)
    attempt = await gate_of(pay).attempt_async({"name": f"{name}-2"})
    assert attempt.proposal.status == "unknown"


def test_a_coroutine_that_nobody_awaits_is_not_reported_as_done(server, name):
    with pytest.raises(TypeError, match="async def"):
        gated(lambda name: asyncio.sleep(0), action="py_allow")(name)
    assert only_proposal(server, name)["outcome"] != "done"


def test_what_cannot_be_gated_is_refused_at_once(pay):
    def generate():
        yield

    for function, options in [(generate, {}), ("name", {}), (gated(pay), {}), (pay, {"key": "k"})]:
        with pytest.raises(TypeError):
            gated(function, **options)
    with pytest.raises(TypeError, match="async under a decorator"):
        gated(functools.wraps(asyncio.sleep)(lambda delay: asyncio.sleep(delay)))


@pytest.mark.anyio
@pytest.mark.parametrize(("goes_on", "status"), [(True, "unknown"), (False, "executed")])
async def test_a_cancelled_scope_still_reports(server, name, goes_on, status):
    @gated(action="py_allow")
    async def pay(name: str) -> None:
        scope.cancel()
        if goes_on:
            await anyio.sleep_forever()

    with anyio.CancelScope() as scope:
        await pay(name)
    assert (scope.cancelled_caught, only_proposal(server, name)["status"]) == (True, status)


def test_a_write_waits_its_turn_on_a_busy_target(server, name, pay, paid):
    client, starts = server.client(AGENT), []
    holder = client.start(client.wait(client.propose("py_allow", {"name": name})))

    class BusyAtFirst(httpx.HTTPTransport):
        """The server would say this only after waiting for many seconds."""

        def handle_request(self, request):
            if request.url.path.endswith("/start") and not starts:
                starts.append(client.finish(holder, "done"))
                return httpx.Response(409, json={"code": "target_busy", "detail": "Busy."})
            return super().handle_request(request)

    gated(pay, action="py_allow", client=server.client(AGENT, http=httpx.Client(transport=BusyAtFirst())))(name)
    assert (len(starts), len(paid)) == (1, 1)
