"""The two faces of the client. Each method only hands its steps to a driver."""

import copy
from collections.abc import Sequence
from typing import TypeVar

import httpx

from . import _api
from ._http import DEFAULT_ATTEMPTS, DEFAULT_TIMEOUT_S, Http
from ._json import JsonObject
from ._plans import OnFailure, Plan, PlanStep
from ._steps import Steps, drive, drive_async
from ._types import Action, ConfirmationLink, Handoff, Outcome, Proposal, Repeats, Source, Started

T = TypeVar("T")
Self = TypeVar("Self", bound="Client")


class Client:
    """What both clients share. Gated functions and runs take either."""

    def __init__(
        self,
        *,
        url: str | None = None,
        token: str | None = None,
        attempts: int = DEFAULT_ATTEMPTS,
        timeout: float = DEFAULT_TIMEOUT_S,
        http: httpx.Client | httpx.AsyncClient | None = None,
    ) -> None:
        """`url` and `token` default to COUNTERSIGN_URL and COUNTERSIGN_TOKEN.

        `timeout` is in seconds, for each attempt and on top of any wait. `http` is an httpx client of your own, which
        you also close.
        """
        self._http = Http(url, token, attempts, timeout)
        self._pool = http

    def __repr__(self) -> str:
        return f"{type(self).__name__}(url={self._http.url!r})"

    def with_token(self: Self, token: str) -> Self:
        """A client with another token, such as a handoff's."""
        other = copy.copy(self)
        # None would fall back on the environment's token, which is the wider one.
        other._http = Http(self._http.url, token or "", self._http.attempts, self._http.timeout)
        return other

    def _drive(self, steps: Steps[T]) -> T:
        # To leave the user's client out would also leave out its proxy and certificates.
        if isinstance(self._pool, httpx.AsyncClient):
            raise TypeError("This call blocks, so `http` must be an `httpx.Client`.")
        return drive(steps, self._pool)

    async def _drive_async(self, steps: Steps[T]) -> T:
        if isinstance(self._pool, httpx.Client):
            raise TypeError("This call is awaited, so `http` must be an `httpx.AsyncClient`.")
        return await drive_async(steps, self._pool)


class Countersign(Client):
    """One agent's connection to Countersign. Threads may share it."""

    def actions(self) -> list[Action]:
        """The actions that this token may propose."""
        return self._drive(_api.actions(self._http))

    def propose(
        self,
        action: str,
        args: JsonObject,
        *,
        key: str | None = None,
        repeats: Repeats | None = None,
        source: Source | None = None,
        expected_version: str | int | None = None,
        wait: float = _api.MAX_HOLD_S,
    ) -> Proposal:
        """Returns once the proposal has ended or waits for a person, or as it stands after `wait` seconds."""
        return self._drive(
            _api.propose(
                self._http,
                action,
                args,
                key=key,
                repeats=repeats,
                source=source,
                expected_version=expected_version,
                wait=wait,
            )
        )

    def get(self, proposal: Proposal | str) -> Proposal:
        """Fetches a proposal as it is now."""
        return self._drive(_api.wait(self._http, proposal, 0))

    def wait(self, proposal: Proposal | str, *, wait: float = _api.DEFAULT_WAIT_S) -> Proposal:
        """Returns once the proposal is final, is `unknown` or can be started, or as it stands after `wait` seconds."""
        return self._drive(_api.wait(self._http, proposal, wait))

    def revise(self, proposal: Proposal, args: JsonObject, *, source: Source | None = None) -> Proposal:
        """Replaces a proposal that is waiting, or that ended with no effect. Its votes are void."""
        return self._drive(_api.revise(self._http, proposal, args, source))

    def cancel(self, proposal: Proposal | str) -> Proposal:
        """Withdraws a proposal that has not started."""
        return self._drive(_api.cancel(self._http, proposal))

    def propose_plan(
        self,
        steps: Sequence[PlanStep],
        *,
        key: str | None = None,
        repeats: Repeats | None = None,
        on_failure: OnFailure | None = None,
        source: Source | None = None,
        wait: float = _api.MAX_HOLD_S,
    ) -> Plan:
        """Proposes writes that people approve together, and that run in order. It returns as `propose` does."""
        return self._drive(
            _api.propose_plan(
                self._http, steps, key=key, repeats=repeats, on_failure=on_failure, source=source, wait=wait
            )
        )

    def get_plan(self, plan: Plan | str) -> Plan:
        """Fetches a plan as it is now."""
        return self._drive(_api.wait_for_plan(self._http, plan, 0))

    def wait_for_plan(self, plan: Plan | str, *, wait: float = _api.DEFAULT_WAIT_S) -> Plan:
        """Returns once the plan is final or a step is `unknown`, or as it stands after `wait` seconds."""
        return self._drive(_api.wait_for_plan(self._http, plan, wait))

    def cancel_plan(self, plan: Plan | str) -> Plan:
        """Withdraws a plan. If it is running, the step that has started finishes, and no other follows."""
        return self._drive(_api.cancel_plan(self._http, plan))

    def start(self, proposal: Proposal, *, args: JsonObject | None = None) -> Started:
        """Takes the one leave to perform an approved proposal. It goes stale if `args` are not what was approved."""
        return self._drive(_api.start(self._http, proposal, args))

    def finish(self, started: Started | str, outcome: Outcome, result: object = ...) -> Proposal:
        """Reports how a started proposal ended. `none` means that it certainly had no effect."""
        return self._drive(_api.finish(self._http, started, outcome, result))

    def hand_off(
        self,
        *,
        ttl: str | int,
        actions: Sequence[str] | None = None,
        targets: Sequence[str] | None = None,
        context: JsonObject | None = None,
        on_behalf_of: str | None = None,
        requester_token: bool = False,
    ) -> Handoff:
        """Mints a token with less authority than this one, for one task or for another agent."""
        return self._drive(_api.hand_off(self._http, ttl, actions, targets, context, on_behalf_of, requester_token))

    def confirmation_link(self, proposal: Proposal | Plan | str) -> ConfirmationLink:
        """A customer's one-time link. Call it on `with_token(handoff.requester_token)`."""
        return self._drive(_api.confirmation_link(self._http, proposal))


class AsyncCountersign(Client):
    """`Countersign` for asyncio and Trio. Cancelling a call withdraws no proposal."""

    async def actions(self) -> list[Action]:
        """The actions that this token may propose."""
        return await self._drive_async(_api.actions(self._http))

    async def propose(
        self,
        action: str,
        args: JsonObject,
        *,
        key: str | None = None,
        repeats: Repeats | None = None,
        source: Source | None = None,
        expected_version: str | int | None = None,
        wait: float = _api.MAX_HOLD_S,
    ) -> Proposal:
        """Returns once the proposal has ended or waits for a person, or as it stands after `wait` seconds."""
        return await self._drive_async(
            _api.propose(
                self._http,
                action,
                args,
                key=key,
                repeats=repeats,
                source=source,
                expected_version=expected_version,
                wait=wait,
            )
        )

    async def get(self, proposal: Proposal | str) -> Proposal:
        """Fetches a proposal as it is now."""
        return await self._drive_async(_api.wait(self._http, proposal, 0))

    async def wait(self, proposal: Proposal | str, *, wait: float = _api.DEFAULT_WAIT_S) -> Proposal:
        """Returns once the proposal is final, is `unknown` or can be started, or as it stands after `wait` seconds."""
        return await self._drive_async(_api.wait(self._http, proposal, wait))

    async def revise(self, proposal: Proposal, args: JsonObject, *, source: Source | None = None) -> Proposal:
        """Replaces a proposal that is waiting, or that ended with no effect. Its votes are void."""
        return await self._drive_async(_api.revise(self._http, proposal, args, source))

    async def cancel(self, proposal: Proposal | str) -> Proposal:
        """Withdraws a proposal that has not started."""
        return await self._drive_async(_api.cancel(self._http, proposal))

    async def propose_plan(
        self,
        steps: Sequence[PlanStep],
        *,
        key: str | None = None,
        repeats: Repeats | None = None,
        on_failure: OnFailure | None = None,
        source: Source | None = None,
        wait: float = _api.MAX_HOLD_S,
    ) -> Plan:
        """Proposes writes that people approve together, and that run in order. It returns as `propose` does."""
        return await self._drive_async(
            _api.propose_plan(
                self._http, steps, key=key, repeats=repeats, on_failure=on_failure, source=source, wait=wait
            )
        )

    async def get_plan(self, plan: Plan | str) -> Plan:
        """Fetches a plan as it is now."""
        return await self._drive_async(_api.wait_for_plan(self._http, plan, 0))

    async def wait_for_plan(self, plan: Plan | str, *, wait: float = _api.DEFAULT_WAIT_S) -> Plan:
        """Returns once the plan is final or a step is `unknown`, or as it stands after `wait` seconds."""
        return await self._drive_async(_api.wait_for_plan(self._http, plan, wait))

    async def cancel_plan(self, plan: Plan | str) -> Plan:
        """Withdraws a plan. If it is running, the step that has started finishes, and no other follows."""
        return await self._drive_async(_api.cancel_plan(self._http, plan))

    async def start(self, proposal: Proposal, *, args: JsonObject | None = None) -> Started:
        """Takes the one leave to perform an approved proposal. It goes stale if `args` are not what was approved."""
        return await self._drive_async(_api.start(self._http, proposal, args))

    async def finish(self, started: Started | str, outcome: Outcome, result: object = ...) -> Proposal:
        """Reports how a started proposal ended. `none` means that it certainly had no effect."""
        return await self._drive_async(_api.finish(self._http, started, outcome, result))

    async def hand_off(
        self,
        *,
        ttl: str | int,
        actions: Sequence[str] | None = None,
        targets: Sequence[str] | None = None,
        context: JsonObject | None = None,
        on_behalf_of: str | None = None,
        requester_token: bool = False,
    ) -> Handoff:
        """Mints a token with less authority than this one, for one task or for another agent."""
        return await self._drive_async(
            _api.hand_off(self._http, ttl, actions, targets, context, on_behalf_of, requester_token)
        )

    async def confirmation_link(self, proposal: Proposal | Plan | str) -> ConfirmationLink:
        """A customer's one-time link. Call it on `with_token(handoff.requester_token)`."""
        return await self._drive_async(_api.confirmation_link(self._http, proposal))
