"""What a model reads of plans. The words are those of the MCP gateway and the TypeScript client."""

from collections.abc import Sequence

from ._json import JsonObject
from ._plans import Plan, PlanStep, from_step
from ._tool_result import AGAIN_TOOL, PARTLY_DONE, WAIT_TOOL, ToolResult

PLAN_TOOL = "countersign_plan"
DESCRIPTION = (
    "Propose several writes as one plan, so that people approve once. "
    "The steps run in order, and the plan stops at the first that does not take effect. "
    "Each step names one of your tools, with the arguments that this tool takes. "
    'A whole argument may be {"$step": 0, "path": "id"}, which is a field of the result of an earlier step, '
    "counted from 0."
)
NOT_REPEATABLE = (
    "Only a plan that is still on record, and was done whole or undone, can be made again. "
    "Propose the steps that are missing."
)
_STEP_FIELDS = (
    *("index", "action", "id", "status", "outcome", "code", "message", "result", "reference"),
    *("summary", "observed", "drift", "undo"),
)


def plan_schema(tools: Sequence[str]) -> JsonObject:
    """`tools` are those that a plan may hold."""
    step = {
        "type": "object",
        "properties": {
            "action": {"type": "string", "enum": list(tools)},
            "args": {"type": "object", "additionalProperties": True},
        },
        "required": ["action", "args"],
        "additionalProperties": False,
    }
    on_failure = {
        "type": "string",
        "enum": ["stop", "undo"],
        "description": "With `undo`, a plan that stops early proposes undoing what ran. By default that stays.",
    }
    properties = {"steps": {"type": "array", "minItems": 1, "items": step}, "onFailure": on_failure}
    return {"type": "object", "properties": properties, "required": ["steps"], "additionalProperties": False}


def _is_all_undone(plan: Plan) -> bool:
    return plan.outcome == "partial" and all(step.outcome != "done" or step.is_undone for step in plan.steps)


def _explain_ending(plan: Plan) -> str:
    if plan.outcome == "done":
        return "Done: every step took effect."
    if _is_all_undone(plan):
        return (
            "This plan stopped early, and the steps that ran have been undone. Do not say that it is done. "
            f"To try all of it once more, call {AGAIN_TOOL} with this id."
        )
    if plan.outcome == "partial":
        return (
            f"{PARTLY_DONE}: see `steps`. Do not say that it is done. "
            "To finish it, propose only the steps that are missing."
        )
    no_effect = "No step of this plan took effect. Do not say that it is done."
    if plan.status == "rejected":
        return f"{no_effect} A person decided this, so do not repeat it."
    if plan.status == "denied" and plan.failed_step is not None:
        return f"{no_effect} You may mend the step at fault, or propose the plan without it."
    return no_effect


def _explain_open(plan: Plan) -> str:
    if plan.status == "unknown":
        return "It is not known whether a step took effect: see `steps`. Do not try it another way."
    if plan.outcome != "none":
        return "This plan has started, and has not finished: see `steps`."
    if plan.status == "approved":
        return "This plan is approved, and no step has run yet."
    return "No step has run yet, and the plan may still run once it is approved."


def result_of_plan(plan: Plan, *, repeated: bool = False, can_ask_again: bool = False) -> ToolResult:
    """Says what a plan means, and what the model should do next."""
    wait_again = f"Do not say that it is done. To keep waiting, call {WAIT_TOOL} with this id."
    notes = [
        repeated and f"Nothing new was run: this repeats plan {plan.id}.",
        _explain_ending(plan) if plan.final else f"{_explain_open(plan)} {wait_again}",
        repeated
        and can_ask_again
        and plan.outcome == "done"
        and f"If you really want it a second time, call {AGAIN_TOOL} with this id.",
    ]
    return {
        **{name: plan.json[name] for name in ("id", "status", "final", "outcome")},
        "note": " ".join(note for note in notes if note),
        **{name: plan.json[name] for name in ("code", "message", "failedStep") if name in plan.json},
        **({"repeated": True} if repeated else {}),
        "steps": [{name: step.json[name] for name in _STEP_FIELDS if name in step.json} for step in plan.steps],
    }


def steps_to_repeat(plan: Plan) -> list[PlanStep] | None:
    """The steps that make a plan a second time, if it may be. Values from results are taken anew."""
    if plan.outcome != "done" and not _is_all_undone(plan):
        return None
    steps: list[PlanStep] = []
    for step in plan.steps:
        if step.action is None or step.args is None:
            return None
        taken = {it["arg"]: from_step(it["step"], it["path"]) for it in step.json.get("references", [])}
        steps.append({"action": step.action, "args": {**step.args, **taken}})
    return steps
