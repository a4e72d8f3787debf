"""What a model reads. Every ending is a value, because frameworks answer an exception by inviting a retry."""

from typing import Any

from ._errors import CountersignError
from ._types import Proposal

WAIT_TOOL = "countersign_wait"
AGAIN_TOOL = "countersign_again"
PARTLY_DONE = "Only part of this plan took effect"

ToolResult = dict[str, Any]


def ended_with_error(proposal: Proposal) -> bool:
    """Its outcome is unknown, but it is over, and may be made again on purpose."""
    return proposal.current.status == "unknown" and proposal.current.code == "error_reply"


def _explain(proposal: Proposal) -> str:
    wait_again = f"Do not say that it is done. To keep waiting, call {WAIT_TOOL} with this id."
    status = proposal.current.status
    if ended_with_error(proposal):
        again = f"To make this very call once more, call {AGAIN_TOOL} with this id."
        return f"This ended with an error, and may have done part of its work. {again}"
    if proposal.outcome == "done":
        return "Done."
    if proposal.outcome == "unknown" and status == "unknown":
        return f"It is not known whether this took effect. Do not try it another way. {wait_again}"
    if proposal.outcome == "unknown":
        return f"This has started, and has not finished. {wait_again}"
    # A model may name a plan to a run that has no tool for plans.
    if proposal.json["outcome"] == "partial":
        return f"{PARTLY_DONE}. Do not say that it is done."
    if proposal.final:
        return "This ended with no effect. Do not say that it is done."
    if status == "approved":
        return f"This is approved, and has not run yet. {wait_again}"
    return f"This has not run yet, and may still run once it is approved. {wait_again}"


def result_of(proposal: Proposal, *, repeated: bool = False, can_ask_again: bool = False) -> ToolResult:
    """Says what a proposal means, and what the model should do next."""
    notes = [
        repeated and f"Nothing new was run: this repeats proposal {proposal.id}.",
        bool(proposal.changes) and "The arguments were edited: see `changes`.",
        _explain(proposal),
        repeated
        and can_ask_again
        and proposal.outcome == "done"
        and f"If you really want it a second time, call {AGAIN_TOOL} with this id.",
    ]
    own, current = proposal.json, proposal.current.json
    return {
        "id": proposal.id,
        "status": proposal.current.status,
        "final": proposal.final,
        "outcome": proposal.outcome,
        "note": " ".join(note for note in notes if note),
        **{name: own[name] for name in ("code", "message", "result", "reference", "changes") if name in own},
        **{name: current[name] for name in ("summary", "observed", "drift") if name in current},
        **({"repeated": True} if repeated else {}),
    }


def result_without_function(proposal: Proposal) -> ToolResult:
    """For an approved proposal that only the agent can perform, in a run that has no function for it."""
    note = "This is approved, and has not run. This run cannot perform it, so waiting will not help."
    return {**result_of(proposal), "note": f"{note} Do not say that it is done."}


def result_of_failure(error: CountersignError) -> ToolResult:
    is_none = error.outcome == "none"
    unknown = "It is not known whether this took effect. Repeating this exact call is safe; do not try it another way."
    return {
        "status": "error",
        "final": is_none,
        "outcome": error.outcome,
        "note": "Nothing was proposed." if is_none else unknown,
        "code": error.code,
        "message": error.message,
    }
