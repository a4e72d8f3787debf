"""What the server answers. No `repr` here shows a token, arguments or a result."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

from ._json import JsonObject

Outcome = Literal["none", "done", "unknown"]
Effect = Literal["read", "reversible", "irreversible"]


class Repeats(TypedDict, total=False):
    """Takes the place of a key: an identical write is then taken for a retry of the earlier one."""

    run: str
    call: str
    unique: bool
    again: str


class _Reference(TypedDict):
    reference: str


class Source(_Reference, total=False):
    """What prompted a proposal. Reviewers see it as the agent's claim."""

    evidence: Any


@dataclass(frozen=True)
class Proposal:
    """A proposal as its agent sees it. Branch on `final` and `outcome`, since more statuses may come."""

    id: str
    status: str
    final: bool
    outcome: Outcome
    action: str | None
    code: str | None
    message: str | None = field(repr=False)
    digest: str = field(repr=False)
    performed_by: str | None = field(repr=False)
    target: str | None = field(repr=False)
    args: JsonObject | None = field(repr=False)
    key: str | None = field(repr=False)
    expires_at: str | None = field(repr=False)
    result: Any = field(repr=False)
    reference: str | None = field(repr=False)
    replayed: bool = field(repr=False)
    note: str | None = field(repr=False)
    changes: list[JsonObject] = field(repr=False)
    successor: Proposal | None = field(repr=False)
    json: JsonObject = field(repr=False)
    """The whole reply, with every field of the HTTP API."""

    @classmethod
    def from_json(cls, reply: JsonObject) -> Proposal:
        return cls(
            id=reply["id"],
            status=reply["status"],
            final=reply["final"],
            outcome=reply["outcome"],
            action=reply.get("action"),
            code=reply.get("code"),
            message=reply.get("message"),
            digest=reply.get("digest", ""),
            performed_by=reply.get("performedBy"),
            target=reply.get("target"),
            args=reply.get("args"),
            key=reply.get("key"),
            expires_at=reply.get("expiresAt"),
            result=reply.get("result"),
            reference=reply.get("reference"),
            replayed=reply.get("replayed", False),
            note=reply.get("note"),
            changes=reply.get("changes", []),
            # A successor that the caller may not see has no id.
            successor=cls.from_json(reply["successor"]) if "id" in reply.get("successor", {}) else None,
            json=reply,
        )

    @property
    def current(self) -> Proposal:
        """The revision that counts: the successor after an edit, and otherwise this one."""
        return self.successor or self

    @property
    def can_start(self) -> bool:
        """It is approved, and nothing more happens until its agent starts it."""
        return self.current.status == "approved" and self.current.performed_by == "agent"


@dataclass(frozen=True)
class Action:
    name: str
    description: str
    effect: Effect
    args: JsonObject
    """A JSON Schema."""
    claims: list[str]
    once: bool
    """It derives its key, so no write of it can be asked for twice."""
    performed_by: str
    tool: str
    """The name to give a model. It differs from `name` where model APIs would refuse that."""

    @classmethod
    def from_json(cls, reply: JsonObject) -> Action:
        return cls(
            name=reply["name"],
            description=reply["description"],
            effect=reply["effect"],
            args=reply["args"],
            claims=reply.get("claims", []),
            once=reply.get("once", False),
            performed_by=reply.get("performedBy", "executor"),
            tool=reply.get("tool", reply["name"]),
        )


@dataclass(frozen=True)
class Handoff:
    id: str
    expires_at: str
    token: str = field(repr=False)
    requester_token: str | None = field(repr=False)


@dataclass(frozen=True)
class ConfirmationLink:
    url: str = field(repr=False)
    """Whoever has it can answer as the customer. Keep it from the agent."""
    expires_at: str | None


@dataclass(frozen=True)
class Started:
    """Leave to perform one proposal, once."""

    id: str
    """The revision that was started, which is the one to finish."""
    key: str
    """An idempotency key to pass on to the target."""
    args: JsonObject = field(repr=False)
    """What was approved. After a reviewer's edit, this is not what was proposed."""
    lease_until: str
