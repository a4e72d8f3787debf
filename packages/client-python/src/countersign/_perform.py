"""Takes a proposal that the agent performs from its approval to its report."""

import inspect
import logging
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NoReturn

from . import _api
from ._errors import CountersignError
from ._http import NEVER_ACCEPTABLE, Http
from ._signature import Signature
from ._steps import Call, Sleep, Steps
from ._types import Outcome, Proposal, Started

# The server has waited for a busy target already, so this only prevents a tight loop.
START_PAUSE_S = 0.5
MAX_MESSAGE_LENGTH = 1000

logger = logging.getLogger("countersign")
running: ContextVar[Started | None] = ContextVar("countersign.running", default=None)


def current_start() -> Started:
    """Inside a gated function: the proposal that it is performing. Pass its `key` on to the target."""
    started = running.get()
    if started is None:
        raise RuntimeError("No gated function is running.")
    return started


@dataclass(frozen=True)
class Attempt:
    """How far one call got."""

    proposal: Proposal
    """As it stands. If the report was lost, this says what was to be reported."""
    ran: bool = False
    """This call ran the function."""
    value: Any = field(default=None, repr=False)
    error: Exception | None = field(default=None, repr=False)
    """What the function raised."""


@dataclass(frozen=True)
class Performer:
    signature: Signature
    no_effect: tuple[type[Exception], ...]
    keep_result: bool

    @property
    def is_async(self) -> bool:
        function = self.signature.function
        return any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))

    def perform(self, http: Http, proposal: Proposal, given: Mapping[str, Any], wait: float) -> Steps[Attempt]:
        deadline = time.monotonic() + wait
        while True:
            if not _api.is_settled(proposal):
                proposal = yield from _api.wait(http, proposal, max(deadline - time.monotonic(), 0))
            if not proposal.can_start:
                return Attempt(proposal)
            # This mistake is the caller's, and must not use up the approval.
            self.signature.require_omitted(given)
            try:
                started = yield from _api.start(http, proposal, deadline=deadline)
            except CountersignError as refusal:
                if refusal.http_status != 409 and not (yield from _api.sit_out(refusal, deadline)):
                    raise
            else:
                return (yield from self._run(http, proposal, started, given))
            proposal = yield from _api.wait(http, proposal, 0)
            if time.monotonic() >= deadline:
                return Attempt(proposal)
            if proposal.can_start:
                yield Sleep(START_PAUSE_S)

    def _run(self, http: Http, proposal: Proposal, started: Started, given: Mapping[str, Any]) -> Steps[Attempt]:
        try:
            call = self.signature.call_with(started.args, given)
        except Exception as error:
            reason = {"error": "The approved arguments do not fit the function.", "message": _message_of(error)}
            return Attempt((yield from _report(http, proposal, started, "none", reason)))
        try:
            value = yield self._step_for(call, started)
        except self.no_effect as error:
            reason = {"error": type(error).__name__, "message": _message_of(error)}
            return Attempt((yield from _report(http, proposal, started, "none", reason)), True, error=error)
        except Exception as error:
            # Nobody has vouched for this message, and a library's often quotes a URL with a credential in it.
            reason = {"error": type(error).__name__}
            return Attempt((yield from _report(http, proposal, started, "unknown", reason)), True, error=error)
        except BaseException as interruption:
            yield from _report_hastily(http, started, "unknown", {"error": type(interruption).__name__}, interruption)
        reported = yield from _report(http, proposal, started, "done", self._result_to_keep(started, value))
        return Attempt(reported, True, value)

    def _step_for(self, call: Callable[[], Any], started: Started) -> Call:
        def blocking() -> Any:
            token = running.set(started)
            try:
                return call()
            finally:
                running.reset(token)

        async def awaiting() -> Any:
            token = running.set(started)
            try:
                return await call()
            finally:
                running.reset(token)

        return Call(awaiting) if self.is_async else Call(blocking, blocks=True)

    def _result_to_keep(self, started: Started, value: object) -> object:
        if not self.keep_result:
            return ...
        try:
            return self.signature.encode_result(value)
        except Exception as error:
            logger.warning("Proposal %s is done, but its result is not recorded: %s", started.id, error)
            return ...


def _message_of(error: Exception) -> str:
    return str(error)[:MAX_MESSAGE_LENGTH]


def _report_hastily(
    http: Http, started: Started, outcome: Outcome, result: object, interruption: BaseException
) -> Steps[NoReturn]:
    """Whoever interrupts or cancels a call does not want to wait, so this tries once and then passes that on."""
    if not isinstance(interruption, GeneratorExit):
        with suppress(Exception):
            yield from _api.finish(http.for_last_report(), started, outcome, result)
    raise interruption


def _report(http: Http, proposal: Proposal, started: Started, outcome: Outcome, result: object) -> Steps[Proposal]:
    """Never raises an `Exception`, so that what the function gave is not lost with the report."""
    try:
        ended = yield from _api.finish(http, started, outcome, result)
    except Exception as error:
        is_results_fault = isinstance(error, CountersignError) and (
            error.code in NEVER_ACCEPTABLE or error.http_status == 413
        )
        if is_results_fault and result is not ...:
            logger.warning("The result of proposal %s is not recorded: %s", started.id, error)
            return (yield from _report(http, proposal, started, outcome, ...))
        logger.warning(
            "The outcome %r of proposal %s could not be reported: %s Unless `finish` is called for it, "
            "it is `unknown` after its lease.",
            outcome,
            started.id,
            error,
        )
        status = {"done": "executed", "none": "failed", "unknown": "unknown"}[outcome]
        ending = {"status": status, "final": outcome != "unknown", "outcome": outcome}
        ended = Proposal.from_json({**proposal.current.json, **ending, **({} if result is ... else {"result": result})})
    except BaseException as interruption:
        yield from _report_hastily(http, started, outcome, result, interruption)
    if proposal.successor is None:
        return ended
    ending = {name: ended.json[name] for name in ("final", "outcome", "result", "reference") if name in ended.json}
    return Proposal.from_json({**proposal.json, **ending, "successor": ended.json})
