"""One conversation or task of an agent: its tools, and the proposals that they have made."""

import base64
import functools
import hashlib
import itertools
import json
import uuid
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, cast

from . import _api
from ._client import Client
from ._errors import CountersignError, refusal
from ._gate import Gate, OnPending, gate_of
from ._http import require_seconds
from ._json import JsonObject, to_plain, without_none
from ._perform import logger
from ._plan_words import DESCRIPTION, PLAN_TOOL, plan_schema
from ._plans import Plan
from ._run_plans import RunPlans
from ._signature import name_of
from ._steps import Call, Steps
from ._tool_result import (
    AGAIN_TOOL,
    WAIT_TOOL,
    ToolResult,
    ended_with_error,
    result_of,
    result_of_failure,
    result_without_function,
)
from ._types import Action, Proposal, Repeats, Source

DEFAULT_WAIT_S = 30.0
MAX_CALLS_PER_RUN = 10_000


@dataclass(frozen=True)
class Tool:
    """A tool in no framework's terms."""

    name: str
    description: str
    parameters: JsonObject
    """A JSON Schema."""


def _tool_by_id(name: str, description: str, of_id: str) -> Tool:
    properties = {"id": {"type": "string", "description": of_id}}
    schema = {"type": "object", "properties": properties, "required": ["id"], "additionalProperties": False}
    return Tool(name, description, schema)


_WAIT = _tool_by_id(
    WAIT_TOOL,
    "Wait again for a call that has not run yet or has not finished. This proposes nothing new.",
    "The `id` in that call's result.",
)
_AGAIN = _tool_by_id(
    AGAIN_TOOL,
    "Make an executed write a second time, on purpose. Repeating a call does not do that. Never use this to retry.",
    "The `id` in the result of the write that has run.",
)


def _hash_of(*parts: object) -> str:
    text = json.dumps(parts, separators=(",", ":"), ensure_ascii=False)
    digest = hashlib.sha256(text.encode(errors="backslashreplace")).digest()
    return base64.urlsafe_b64encode(digest).decode().rstrip("=")


def repeats_of(
    run_id: str, call_id: str | None = None, turn: str | int | None = None, again: str | None = None
) -> Repeats:
    """Names a run's write, as the TypeScript client does. The names have one length, whatever the ids are."""
    call = _hash_of(call_id or None, turn, again) if call_id or turn is not None else None
    return cast(Repeats, without_none(run=_hash_of(run_id), call=call, again=again))


def _id_in(args: JsonObject) -> str:
    name = args.get("id")
    if not isinstance(name, str) or not name:
        raise refusal("invalid_arguments", "`id` must name a proposal.")
    return name


def _parse_arguments(args: object) -> JsonObject:
    if not isinstance(args, Mapping):
        raise refusal("invalid_arguments", "The arguments must be a JSON object.")
    try:
        return cast(JsonObject, to_plain(args, "args"))
    except (TypeError, ValueError) as error:
        raise refusal("invalid_arguments", str(error)) from None


def _gates_of(functions: Iterable[Callable[..., Any]]) -> dict[str, Gate]:
    gates = {}
    for function in functions:
        gate = gate_of(function)
        if gate is None:
            raise TypeError(f"{name_of(function)} is not gated. Decorate it with `@gated`.")
        # `functools.wraps` copies the gate to a wrapper, and a run would then skip that wrapper's own work.
        if getattr(function, "__wrapped__", None) is not gate.performer.signature.function:
            raise TypeError(f"{name_of(function)} has a decorator above `@gated`. Move it below.")
        if gate.performer.signature.receiver and not gate.supplied:
            raise TypeError(f"{name_of(function)} is a method, so take it from an instance.")
        if gate.action in gates:
            raise ValueError(f"Two functions perform the action {gate.action}.")
        gates[gate.action] = gate
    return gates


@functools.cache
def _warn_of_missing_function(action: str) -> None:
    """Once in a process, which may start a run for each conversation."""
    logger.warning("The agent performs %s itself, so it gets no tool unless its function is in `functions`.", action)


class _Run:
    def __init__(
        self,
        client: Client,
        actions: list[Action],
        id: str | None,
        functions: Iterable[Callable[..., Any]],
        wait: float,
        source: Source | None,
        on_pending: OnPending | None,
        plans: bool = False,
    ) -> None:
        if id == "":
            raise ValueError("A run's id must not be empty.")
        for action in actions:
            if action.name in (WAIT_TOOL, AGAIN_TOOL) or (plans and PLAN_TOOL in (action.name, action.tool)):
                raise ValueError(f"Rename the action {action.name}: one of a run's own tools has that name.")
        self.id = str(uuid.uuid4()) if id is None else id
        self._gates = _gates_of(functions)
        # Without its function, a person would be asked to approve something that nobody then performs.
        self.actions = [it for it in actions if it.performed_by != "agent" or it.name in self._gates]
        for name in {it.name for it in actions} - {it.name for it in self.actions}:
            _warn_of_missing_function(name)
        can_repeat = any(it.effect != "read" and not it.once for it in self.actions)
        offered = [Tool(it.tool, it.description or it.name, it.args) for it in self.actions]
        self.tools = [*offered, _WAIT, *([_AGAIN] if can_repeat else [])]
        self._client = client
        self._wait = require_seconds("wait", wait)
        self._source = source
        self._on_pending = on_pending
        self._plans = RunPlans(client._http, self.actions, self._wait, source, on_pending)
        self._offers_plans = plans and bool(self._plans.step_tools)
        if self._offers_plans:
            self.tools.append(Tool(PLAN_TOOL, DESCRIPTION, plan_schema(self._plans.step_tools)))
        self._seen: dict[str, Proposal] = {}
        self._calls = itertools.count(1)

    def _proposals(self) -> Steps[list[Proposal]]:
        latest = []
        for seen in list(self._seen.values()):
            latest.append(seen if seen.final else (yield from _api.wait(self._client._http, seen, 0)))
        return latest

    def _answer(
        self, name: str, args: object, call_id: str | None, turn: str | int | None, omitted: JsonObject | None
    ) -> Steps[ToolResult]:
        if next(self._calls) > MAX_CALLS_PER_RUN:
            raise RuntimeError(f"A run takes {MAX_CALLS_PER_RUN} tool calls. Start one for each task.")
        http, omitted = self._client._http, omitted or {}
        try:
            arguments = _parse_arguments(args)
            if name == PLAN_TOOL and self._offers_plans:
                return (yield from self._plans.propose(arguments, repeats_of(self.id, call_id, turn)))
            if name not in (WAIT_TOOL, AGAIN_TOOL):
                action, repeats = self._action_of(name), repeats_of(self.id, call_id, turn)
                return (yield from self._propose(action, self._with_defaults(action, arguments), repeats, omitted))
            named = yield from _api.wait(http, _id_in(arguments), 0)
            plan = yield from self._plans.behind(named)
            if plan and name == WAIT_TOOL:
                return (yield from self._plans.wait(plan))
            if plan and not self._offers_plans:
                raise refusal("unknown_tool", "This run has no tool for plans.")
            if plan:
                return (yield from self._plans.again(plan, repeats_of(self.id, call_id, turn, plan.id)))
            if name == AGAIN_TOOL:
                action, arguments = self._second_write_of(named.current)
                repeats = repeats_of(self.id, call_id, turn, named.current.id)
                return (yield from self._propose(action, arguments, repeats, omitted))
            latest = yield from self._settle(named, omitted, self._wait)
            is_stuck = latest.can_start and latest.action not in self._gates
            return result_without_function(latest) if is_stuck else result_of(latest)
        except CountersignError as error:
            return result_of_failure(error)

    def _action_of(self, name: str) -> Action:
        """By its tool's name, or by its own."""
        action = next((it for it in self.actions if name in (it.tool, it.name)), None)
        if action is None:
            raise refusal("unknown_tool", f"This run has no tool named {name}.")
        return action

    def _with_defaults(self, action: Action, args: JsonObject) -> JsonObject:
        gate = self._gates.get(action.name)
        return gate.performer.signature.with_defaults(args) if gate else args

    def _second_write_of(self, earlier: Proposal) -> tuple[Action, JsonObject]:
        is_over = earlier.status == "executed" or ended_with_error(earlier)
        if not is_over or earlier.action is None or earlier.args is None:
            raise refusal(
                "not_executed",
                f"Only an executed write that is still on record can be made again. This one is {earlier.status}.",
            )
        return self._action_of(earlier.action), earlier.args

    def _propose(self, action: Action, args: JsonObject, repeats: Repeats, omitted: JsonObject) -> Steps[ToolResult]:
        """The server decides what a repeat means, so a run that is started again under its id loses nothing."""
        http, is_write = self._client._http, action.effect != "read"
        proposing = _api.propose(
            http, action.name, args, repeats=repeats if is_write else None, source=self._source, wait=self._wait
        )
        proposal, left = yield from _api.propose_within(http, proposing, self._wait)
        settled = yield from self._settle(proposal, omitted, left)
        return result_of(
            settled, repeated=is_write and proposal.replayed, can_ask_again=proposal.final and not action.once
        )

    def _settle(self, first: Proposal, omitted: JsonObject, wait: float) -> Steps[Proposal]:
        is_new = first.id not in self._seen
        self._seen[first.id] = first
        if is_new and first.status == "pending" and self._on_pending:
            yield Call(functools.partial(self._on_pending, first))
        http, gate = self._client._http, self._gates.get(first.action or "")
        if gate:
            latest = (yield from gate.performer.perform(http, first, {**gate.supplied, **omitted}, wait)).proposal
        else:
            latest = first if first.final else (yield from _api.wait(http, first, wait))
        self._seen[latest.id] = latest
        return latest


class Run(_Run):
    def call(
        self,
        name: str,
        args: object,
        *,
        call_id: str | None = None,
        turn: str | int | None = None,
        omitted: JsonObject | None = None,
    ) -> ToolResult:
        """Answers a model's call of a tool. `turn` says where in the conversation it was made.

        `omitted` has the values of the parameters that a gated function lists in `omit`.
        """
        return self._client._drive(self._answer(name, args, call_id, turn, omitted))

    def proposals(self) -> list[Proposal]:
        """This run's proposals, as they stand now."""
        return self._client._drive(self._proposals())

    def plans(self) -> list[Plan]:
        """This run's plans, as they stand now."""
        return self._client._drive(self._plans.latest())


class AsyncRun(_Run):
    async def call(
        self,
        name: str,
        args: object,
        *,
        call_id: str | None = None,
        turn: str | int | None = None,
        omitted: JsonObject | None = None,
    ) -> ToolResult:
        """As `Run.call`. A gated function that blocks runs in a thread."""
        return await self._client._drive_async(self._answer(name, args, call_id, turn, omitted))

    async def proposals(self) -> list[Proposal]:
        """This run's proposals, as they stand now."""
        return await self._client._drive_async(self._proposals())

    async def plans(self) -> list[Plan]:
        """This run's plans, as they stand now."""
        return await self._client._drive_async(self._plans.latest())


def start_run(
    client: Client,
    *,
    id: str | None = None,
    functions: Iterable[Callable[..., Any]] = (),
    wait: float = DEFAULT_WAIT_S,
    source: Source | None = None,
    on_pending: OnPending | None = None,
    plans: bool = False,
) -> Run:
    """Fetches the agent's actions, and makes tools of them for one conversation or task.

    Give the same `id` after a restart, and never to another task. `functions` are the gated functions of the actions
    that the agent performs. `wait` is how many seconds a call waits for a person before it says "not run yet".
    `plans` adds a tool with which the model proposes several writes as one plan.
    """
    run = Run(client, client._drive(_api.actions(client._http)), id, functions, wait, source, on_pending, plans)
    for gate in run._gates.values():
        gate.require_blocking()
    return run


async def start_async_run(
    client: Client,
    *,
    id: str | None = None,
    functions: Iterable[Callable[..., Any]] = (),
    wait: float = DEFAULT_WAIT_S,
    source: Source | None = None,
    on_pending: OnPending | None = None,
    plans: bool = False,
) -> AsyncRun:
    """`start_run` for an event loop."""
    actions = await client._drive_async(_api.actions(client._http))
    return AsyncRun(client, actions, id, functions, wait, source, on_pending, plans)
