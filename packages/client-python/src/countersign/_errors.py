from typing import Any, Literal

from ._types import Proposal


class _Picklable(Exception):
    """Task queues pass exceptions between processes, and the default would call `__init__` wrongly."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Exception.__new__, (type(self), *self.args), {**self.__dict__, "args": self.args}


class CountersignError(_Picklable):
    """A request that the server did not take. A denial or a rejection is never one: those are proposals."""

    def __init__(
        self,
        message: str,
        *,
        code: str,
        outcome: Literal["none", "unknown"],
        http_status: int | None = None,
        retry_after: float | None = None,
        key: str | None = None,
        proposal: Proposal | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.code = code
        """The server's code, or one of `unreachable` and `unreadable_reply`."""
        self.outcome = outcome
        """`none` only when it is certain that nothing will come of what was asked."""
        self.http_status = http_status
        self.retry_after = retry_after
        self.key = key
        """The proposal's key. Sending the same proposal with it again is always safe."""
        self.proposal = proposal
        """After a refused `start`, the proposal as it now is."""


class NotRun(_Picklable):
    """This call of a gated function did not run it, and has no result to give."""

    def __init__(self, message: str, proposal: Proposal) -> None:
        super().__init__(message)
        self.proposal = proposal


class Refused(NotRun):
    """The proposal has ended with no effect: it was denied or rejected, for example, or it expired."""


class StillWaiting(NotRun):
    """The time to wait ran out. The proposal is still open, and the same call takes it up again."""


class OutcomeUnknown(NotRun):
    """It may have taken effect: another call started it, or a call to Countersign inside the function raised."""


class AlreadyDone(NotRun):
    """An earlier call did this, and its result cannot stand for this call's."""


def refusal(code: str, message: str) -> CountersignError:
    """For a model's call that is refused before anything is sent."""
    return CountersignError(message, code=code, outcome="none")
