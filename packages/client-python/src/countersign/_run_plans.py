"""The plans of one run."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from . import _api
from ._errors import CountersignError, refusal
from ._gate import OnPending
from ._http import Http
from ._json import JsonObject
from ._plan_words import NOT_REPEATABLE, result_of_plan, steps_to_repeat
from ._plans import OnFailure, Plan, PlanStep
from ._steps import Call, Steps
from ._tool_result import ToolResult
from ._types import Action, Proposal, Repeats, Source


@dataclass(frozen=True)
class RunPlans:
    http: Http
    actions: Sequence[Action]
    seconds: float
    source: Source | None
    on_pending: OnPending | None
    seen: dict[str, Plan] = field(default_factory=dict)

    @property
    def step_tools(self) -> list[str]:
        """A plan holds only writes that the executor sends."""
        return [it.tool for it in self.actions if it.effect != "read" and it.performed_by == "executor"]

    def propose(self, args: JsonObject, repeats: Repeats) -> Steps[ToolResult]:
        """Takes a model's arguments. The server checks whatever is passed on."""
        if not isinstance(args.get("steps"), list) or args.keys() - {"steps", "onFailure"}:
            raise refusal("invalid_arguments", "A plan takes a list of `steps`, and perhaps `onFailure`.")
        return self._propose([self._named(step) for step in args["steps"]], args.get("onFailure"), repeats)

    def behind(self, proposal: Proposal) -> Steps[Plan | None]:
        """The plan that a proposal stands for. An action may have the same name, and an erasure leaves none."""
        if proposal.action not in ("plan", None):
            return None
        try:
            return (yield from _api.wait_for_plan(self.http, proposal.id, 0))
        except CountersignError as error:
            if error.http_status == 404:
                return None
            raise

    def wait(self, plan: Plan) -> Steps[ToolResult]:
        return result_of_plan((yield from self._settle(plan, self.seconds)))

    def again(self, earlier: Plan, repeats: Repeats) -> Steps[ToolResult]:
        steps = steps_to_repeat(earlier)
        if steps is None:
            raise refusal("not_executed", NOT_REPEATABLE)
        return self._propose(steps, earlier.on_failure, repeats)

    def latest(self) -> Steps[list[Plan]]:
        plans = []
        for seen in list(self.seen.values()):
            plans.append(seen if seen.final else (yield from _api.wait_for_plan(self.http, seen, 0)))
        return plans

    def _named(self, step: Any) -> Any:
        called = step.get("action") if isinstance(step, Mapping) else None
        return next(({**step, "action": it.name} for it in self.actions if it.tool == called), step)

    def _propose(self, steps: list[PlanStep], on_failure: OnFailure | None, repeats: Repeats) -> Steps[ToolResult]:
        proposing = _api.propose_plan(
            self.http, steps, repeats=repeats, on_failure=on_failure, source=self.source, wait=self.seconds
        )
        first, left = yield from _api.propose_within(self.http, proposing, self.seconds)
        latest = yield from self._settle(first, left)
        return result_of_plan(latest, repeated=first.replayed, can_ask_again=first.final)

    def _settle(self, first: Plan, seconds: float) -> Steps[Plan]:
        is_new = first.id not in self.seen
        self.seen[first.id] = first
        if is_new and first.status == "pending" and self.on_pending:
            yield Call(functools.partial(self.on_pending, (yield from _api.wait(self.http, first.id, 0))))
        latest = first if first.final else (yield from _api.wait_for_plan(self.http, first, seconds))
        self.seen[latest.id] = latest
        return latest
