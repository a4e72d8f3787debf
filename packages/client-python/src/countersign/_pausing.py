"""What the adapters share: tool calls that pause a framework's run while their proposal is open."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from . import _api
from ._client import Client
from ._errors import CountersignError
from ._json import JsonObject
from ._run import Tool, _id_in, _parse_arguments, _refusal, _Run, repeats_of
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
        run = _Run(client, actions, None, functions, 0, source, None)
        self.tools: list[Tool] = run.tools
        self._gates = run._gates
        # The actions' tools come first. A tool has another name than its action if models would refuse that.
        self._actions_by_tool = {tool.name: action for tool, action in zip(run.tools, run.actions, strict=False)}

    @classmethod
    def fetch(cls, client: Client, functions: Functions, source: Source | None) -> Steps["PausingTools"]:
        return cls(client, (yield from _api.actions(client._http)), functions, source)

    def action_named(self, name: str | None) -> Action | None:
        return next((action for action in self._actions_by_tool.values() if action.name == name), None)

    def require_blocking(self, tool: str) -> None:
        if (action := self._actions_by_tool.get(tool)) and (gate := self._gates.get(action.name)):
            gate.require_blocking()

    def propose(self, call: ToolCall) -> Steps[Proposal]:
        """Makes the call's proposal, or finds it again. It waits for the executor, and never for a person."""
        http, args, again = self.client._http, _parse_arguments(call.args), None
        if call.name == WAIT_TOOL:
            named = yield from _api.wait(http, _id_in(args), 0)
            is_moving = named.current.status != "pending" and not _api.is_settled(named)
            return (yield from _api.wait(http, named, _api.MAX_HOLD_S)) if is_moving else named
        if call.name == AGAIN_TOOL:
            name, args, again = self._second_write_of((yield from _api.wait(http, _id_in(args), 0)).current)
        else:
            name = self._actions_by_tool[call.name].name
        if gate := self._gates.get(name):
            args = gate.performer.signature.with_defaults(args)
        repeats = repeats_of(call.run_id, call.id, call.turn, again)
        repeats["unique"] = True
        return (yield from _api.propose(http, name, args, repeats=repeats, source=self._source))

    def _second_write_of(self, earlier: Proposal) -> tuple[str, JsonObject, str]:
        action = self.action_named(earlier.action)
        if earlier.status != "executed" or action is None or earlier.args is None:
            raise _refusal(
                "not_executed",
                f"Only an executed write of one of your tools can be made again. This one is {earlier.status}.",
            )
        return action.name, earlier.args, earlier.id

    def conclude(self, proposal: Proposal, omitted: JsonObject) -> Steps[ToolResult]:
        """Runs the gated function if that is approved, and says how the proposal stands."""
        action, latest = self.action_named(proposal.action), proposal
        if gate := self._gates.get(proposal.action or ""):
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
