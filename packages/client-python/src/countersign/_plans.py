"""Plans: several writes that people approve once. No `repr` here shows arguments or a result."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

from ._json import JsonObject
from ._types import Outcome

PlanOutcome = Literal["none", "done", "partial", "unknown"]
OnFailure = Literal["stop", "undo"]
StepValue = TypedDict("StepValue", {"$step": int, "path": str})


def from_step(index: int, path: str) -> StepValue:
    """An argument that is a field of an earlier step's result, as in `from_step(0, "items.0.id")`.

    Steps count from 0.
    """
    return {"$step": index, "path": path}


class PlanStep(TypedDict):
    """One write of a plan, as it is proposed."""

    action: str
    args: JsonObject


@dataclass(frozen=True)
class StepState:
    """What has come of one step."""

    index: int
    id: str | None
    """Of the step's own proposal, once its turn has come."""
    status: str
    """Its proposal's. Before it has one, `planned`, `skipped` or `denied`."""
    final: bool
    outcome: Outcome
    action: str | None
    code: str | None
    is_undone: bool
    message: str | None = field(repr=False)
    args: JsonObject | None = field(repr=False)
    result: Any = field(repr=False)
    reference: str | None = field(repr=False)
    json: JsonObject = field(repr=False)

    @classmethod
    def from_json(cls, reply: JsonObject) -> StepState:
        return cls(
            index=reply["index"],
            id=reply.get("id"),
            status=reply["status"],
            final=reply["final"],
            outcome=reply["outcome"],
            action=reply.get("action"),
            code=reply.get("code"),
            is_undone=reply.get("undo", {}).get("outcome") == "done",
            message=reply.get("message"),
            args=reply.get("args"),
            result=reply.get("result"),
            reference=reply.get("reference"),
            json=reply,
        )


@dataclass(frozen=True)
class Plan:
    """A plan as its agent sees it. Only the outcome `done` means that every step took effect."""

    id: str
    status: str
    final: bool
    outcome: PlanOutcome
    code: str | None
    failed_step: int | None
    """The index of the step that was denied, or of the first that did not run."""
    steps: list[StepState]
    message: str | None = field(repr=False)
    digest: str = field(repr=False)
    key: str | None = field(repr=False)
    expires_at: str | None = field(repr=False)
    on_failure: OnFailure | None = field(repr=False)
    replayed: bool = field(repr=False)
    note: str | None = field(repr=False)
    json: JsonObject = field(repr=False)
    """The whole reply, with every field of the HTTP API."""

    @classmethod
    def from_json(cls, reply: JsonObject) -> Plan:
        return cls(
            id=reply["id"],
            status=reply["status"],
            final=reply["final"],
            outcome=reply["outcome"],
            code=reply.get("code"),
            failed_step=reply.get("failedStep"),
            steps=[StepState.from_json(step) for step in reply["steps"]],
            message=reply.get("message"),
            digest=reply.get("digest", ""),
            key=reply.get("key"),
            expires_at=reply.get("expiresAt"),
            on_failure=reply.get("onFailure"),
            replayed=reply.get("replayed", False),
            note=reply.get("note"),
            json=reply,
        )
