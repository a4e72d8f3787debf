"""What the adapters share: tool calls that pause a framework's run while their proposal is open."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from . import _api
from ._client import Client
from ._errors import CountersignError
from ._json import JsonObject
from ._run import Tool, _id_in, _parse_arguments, _Run, repeats_of
from ._steps import Steps
from ._tool_result import AGAIN_TOOL, WAIT_TOOL, ToolResult, result_of, result_of_failure, result_without_function
from ._types import Action, Proposal, Source

Functions = Iterable[Callable[..., Any]]
Omitted = Callable[[Any], JsonObject]
"""Given the framework's context of a call, the values of the parameters that gated functions list in `omit`."""

_NO_FUNCTION = "no_function"


@dataclass(frozen=True)
class ToolCall:
    """One call by a model. Everything but `args` is the same each time that the framework delivers it."""

    run_id: str
    id: str | None
    turn: str
    """Tells apart the calls of a run that have the same id, as some providers' do."""
    name: str
    args: object = field(repr=False)


def is_open(result: ToolResult) -> bool:
    """Whether the run should pause. An unknown outcome may stay so for good, and the model must hear of it."""
    is_stuck = result["status"] == "unknown" or result.get("code") == _NO_FUNCTION
    return "id" in result and not result["final"] and not is_stuck


class PausingTools:
    """An agent's tools. Nothing is kept between two calls, so a run can resume in any process."""

    def __init__(self, client: Client, actions: list[Action], functions: Functions, source: Source | None) -> None:
        self.client = client
        self._source = source
        # It only says what the tools are. Each call names its own run.
        self._run = _Run(client, actions, None, functions, 0, source, None)
        self.tools: list[Tool] = self._run.tools

    @classmethod
    def fetch(cls, client: Client, functions: Functions, source: Source | None) -> Steps["PausingTools"]:
        return cls(client, (yield from _api.actions(client._http)), functions, source)

    def action_named(self, name: str | None) -> Action | None:
        return next((action for action in self._run.actions if action.name == name), None)

    def require_blocking(self, tool: str) -> None:
        if tool not in (WAIT_TOOL, AGAIN_TOOL) and (gate := self._run._gates.get(self._run._action_of(tool).name)):
            gate.require_blocking()

    def propose(self, call: ToolCall) -> Steps[Proposal]:
        """Makes the call's proposal, or finds it again. It waits for the executor, and never for a person."""
        http, args, again = self.client._http, _parse_arguments(call.args), None
        if call.name == WAIT_TOOL:
            named = yield from _api.wait(http, _id_in(args), 0)
            is_moving = named.current.status != "pending" and not _api.is_settled(named)
            return (yield from _api.wait(http, named, _api.MAX_HOLD_S)) if is_moving else named
        if call.name == AGAIN_TOOL:
            earlier = (yield from _api.wait(http, _id_in(args), 0)).current
            (action, args), again = self._run._second_write_of(earlier), earlier.id
        else:
            action = self._run._action_of(call.name)
            args = self._run._with_defaults(action, args)
        repeats = repeats_of(call.run_id, call.id, call.turn, again)
        repeats["unique"] = True
        return (yield from _api.propose(http, action.name, args, repeats=repeats, source=self._source))

    def conclude(self, proposal: Proposal, omitted: JsonObject) -> Steps[ToolResult]:
        """Runs the gated function if that is approved, and says how the proposal stands."""
        action, latest = self.action_named(proposal.action), proposal
        if gate := self._run._gates.get(proposal.action or ""):
            try:
                attempt = yield from gate.performer.perform(
                    self.client._http, proposal, {**gate.supplied, **omitted}, 0
                )
            except CountersignError as error:
                return result_of_failure(error)
            latest = attempt.proposal
        elif proposal.can_start:
            return {**result_without_function(proposal), "code": _NO_FUNCTION}
        # The server adds its note only if another call made the proposal.
        is_repeat = proposal.replayed and proposal.note is not None
        can_ask_again = proposal.final and action is not None and not action.once
        return result_of(latest, repeated=is_repeat, can_ask_again=can_ask_again)

    def answer(self, call: ToolCall, omitted: JsonObject) -> Steps[ToolResult]:
        try:
            proposal = yield from self.propose(call)
        except CountersignError as error:
            return result_of_failure(error)
        return (yield from self.conclude(proposal, omitted))
