"""The routes that an agent uses, as steps."""

import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from typing import TypeVar
from urllib.parse import quote

from ._errors import CountersignError
from ._http import PROPOSAL_FIELDS, Http, is_outage, require_seconds
from ._json import JsonObject, without_none
from ._plans import OnFailure, Plan, PlanStep
from ._steps import Sleep, Steps
from ._types import Action, ConfirmationLink, Handoff, Outcome, Proposal, Repeats, Source, Started

DEFAULT_WAIT_S = 15 * 60.0
# Under the idle time-out of common proxies.
MAX_HOLD_S = 25.0
# Keeps a server that is shutting down, and so holds nothing, from being asked in a tight loop.
POLL_PAUSE_S = 0.1
OUTAGE_PAUSE_S = 1.0
# A held read does not end when a person is first needed, so each is kept short.
SHORT_HOLD_S = 0.25
NEVER_TOLD = {"error": "NeverStarted", "message": "The answer to its start did not arrive, so it did not run."}

PLAN_FIELDS = (*PROPOSAL_FIELDS, "steps")

Made = TypeVar("Made", Proposal, Plan)


def _path_of(proposal: Proposal | Plan | str, under: str = "proposals") -> str:
    name = proposal if isinstance(proposal, str) else proposal.id
    # Dots are escaped too, or an id of ".." would name another route.
    return f"/v1/{under}/" + quote(name, safe="", errors="replace").replace(".", "%2E")


def actions(http: Http) -> Steps[list[Action]]:
    reply = yield from http.send("GET", "/v1/actions", expects=("items",))
    return [Action.from_json(item) for item in reply["items"]]


def propose(
    http: Http,
    action: str,
    args: JsonObject,
    *,
    key: str | None = None,
    repeats: Repeats | None = None,
    source: Source | None = None,
    expected_version: str | int | None = None,
    revises: str | None = None,
    wait: float = MAX_HOLD_S,
) -> Steps[Proposal]:
    more = without_none(key=key, source=source, expectedVersion=expected_version, revises=revises)
    body = {"action": action, "args": args, **more}
    return Proposal.from_json((yield from _submit(http, "/v1/proposals", body, repeats, wait, PROPOSAL_FIELDS)))


def propose_plan(
    http: Http,
    steps: Sequence[PlanStep],
    *,
    key: str | None = None,
    repeats: Repeats | None = None,
    on_failure: OnFailure | None = None,
    source: Source | None = None,
    wait: float = MAX_HOLD_S,
) -> Steps[Plan]:
    body = without_none(steps=steps, key=key, onFailure=on_failure, source=source)
    return Plan.from_json((yield from _submit(http, "/v1/plans", body, repeats, wait, PLAN_FIELDS)))


def _submit(
    http: Http, path: str, body: JsonObject, repeats: Repeats | None, wait: float, expects: tuple[str, ...]
) -> Steps[JsonObject]:
    # `revises` names its operation already.
    is_keyless = "key" not in body and "revises" not in body
    # The id of the call covers this function's own retries, whatever else is written in between.
    named = {"call": str(uuid.uuid4()), **without_none(**(repeats or {}))} if is_keyless else None
    return (
        yield from http.send(
            "POST",
            path,
            {**body, **without_none(repeats=named)},
            hold=min(require_seconds("wait", wait), MAX_HOLD_S),
            expects=expects,
            key=body.get("key"),
            # Within a run, the caller of this function retries too.
            is_first=named is not None and "run" not in named,
        )
    )


def _is_on_its_way(proposal: Proposal | Plan) -> bool:
    """Policy has yet to decide, or the executor is busy with what this very call asked for."""
    status = proposal.status if isinstance(proposal, Plan) else proposal.current.status
    if is_settled(proposal) or status == "pending":
        return False
    return status == "proposed" or not (proposal.replayed or proposal.json.get("performedBy") == "agent")


def propose_within(http: Http, proposing: Steps[Made], seconds: float) -> Steps[tuple[Made, float]]:
    """Proposes for a caller that goes on to wait, and says how many of `seconds` are left for that.

    However few they are, a call that needs no person gets time to be decided and run. A call that another is running
    gets none.
    """
    started = time.monotonic()
    first = yield from proposing
    of_repeat = {name: first.json[name] for name in ("replayed", "note") if name in first.json}
    while _is_on_its_way(first) and time.monotonic() - started < MAX_HOLD_S:
        latest = yield from _follow(http, type(first), first, SHORT_HOLD_S)
        first = type(first).from_json({**latest.json, **of_repeat})
    return first, max(seconds - (time.monotonic() - started), 0)


def revise(http: Http, proposal: Proposal, args: JsonObject, source: Source | None) -> Steps[Proposal]:
    if proposal.action is None:
        raise ValueError(f"Proposal {proposal.id} names no action, so it cannot be revised.")
    return propose(http, proposal.action, args, key=proposal.key, revises=proposal.id, source=source)


def is_settled(proposal: Proposal | Plan) -> bool:
    """Waiting longer would not move it."""
    if isinstance(proposal, Plan):
        return proposal.final or proposal.status == "unknown"
    return proposal.final or proposal.current.status == "unknown" or proposal.can_start


def sit_out(error: CountersignError, deadline: float) -> Steps[bool]:
    """Pauses and gives True, if the error is an outage and there is time to try again."""
    pause = max(error.retry_after or 0, OUTAGE_PAUSE_S)
    if not is_outage(error.http_status) or time.monotonic() + pause >= deadline:
        return False
    yield Sleep(pause)
    return True


def wait(http: Http, proposal: Proposal | str, seconds: float) -> Steps[Proposal]:
    return _follow(http, Proposal, proposal, seconds)


def wait_for_plan(http: Http, plan: Plan | str, seconds: float) -> Steps[Plan]:
    return _follow(http, Plan, plan, seconds)


def _follow(http: Http, kind: type[Made], proposal: Made | str, seconds: float) -> Steps[Made]:
    under, expects = ("plans", PLAN_FIELDS) if issubclass(kind, Plan) else ("proposals", PROPOSAL_FIELDS)
    deadline = time.monotonic() + require_seconds("wait", seconds)
    # Until the server has answered once, silence may as well mean a wrong URL.
    has_answered = not isinstance(proposal, str)
    while True:
        hold = min(deadline - time.monotonic(), MAX_HOLD_S)
        try:
            reply = yield from http.send("GET", _path_of(proposal, under), hold=max(hold, 0), expects=expects)
        except CountersignError as error:
            if has_answered and (yield from sit_out(error, deadline)):
                continue
            raise
        latest, has_answered = kind.from_json(reply), True
        if is_settled(latest) or time.monotonic() >= deadline:
            return latest
        yield Sleep(POLL_PAUSE_S)


def cancel(http: Http, proposal: Proposal | str) -> Steps[Proposal]:
    return Proposal.from_json((yield from http.send("POST", f"{_path_of(proposal)}/cancel")))


def cancel_plan(http: Http, plan: Plan | str) -> Steps[Plan]:
    return Plan.from_json((yield from http.send("POST", f"{_path_of(plan, 'plans')}/cancel", expects=PLAN_FIELDS)))


def _give_back(http: Http, proposal: Proposal, claim: str, deadline: float) -> Steps[None]:
    """Reports that nothing ran. The server takes that only if the start went to this claim."""
    body = {"outcome": "none", "result": NEVER_TOLD, "claim": claim}
    while True:
        try:
            yield from http.send("POST", f"{_path_of(proposal)}/finish", body)
            return
        except CountersignError as error:
            if not (yield from sit_out(error, deadline)):
                return


def start(http: Http, proposal: Proposal, args: JsonObject | None = None, deadline: float = 0) -> Steps[Started]:
    """A start that may have been granted unheard is given back, if need be by trying until `deadline`."""
    if not isinstance(proposal, Proposal):
        raise TypeError("`start` takes the proposal that `wait` or `get` gives, since it needs the digest.")
    current, claim = proposal.current, str(uuid.uuid4())
    # The claim lets this call's own retries get the answer that was lost, and no other call's.
    body = without_none(digest=current.digest, claim=claim, args=args)
    try:
        reply = yield from http.send("POST", f"{_path_of(current)}/start", body, expects=("key", "args", "leaseUntil"))
    except CountersignError as error:
        # A retry is told `already_started` if the lease of its own start has ended.
        if is_outage(error.http_status) or error.code in ("unreadable_reply", "already_started"):
            yield from _give_back(http, current, claim, deadline)
        raise
    except BaseException as interruption:
        if not isinstance(interruption, (Exception, GeneratorExit)):
            with suppress(Exception):
                yield from _give_back(http.for_last_report(), current, claim, 0)
        raise
    return Started(id=current.id, key=reply["key"], args=reply["args"], lease_until=reply["leaseUntil"])


def finish(http: Http, started: Started | str, outcome: Outcome, result: object = ...) -> Steps[Proposal]:
    path = _path_of(started if isinstance(started, str) else started.id)
    body = {"outcome": outcome} if result is ... else {"outcome": outcome, "result": result}
    return Proposal.from_json((yield from http.send("POST", f"{path}/finish", body)))


def hand_off(
    http: Http,
    ttl: str | int,
    actions: Sequence[str] | None,
    targets: Sequence[str] | None,
    context: JsonObject | None,
    on_behalf_of: str | None,
    requester_token: bool,
) -> Steps[Handoff]:
    body = without_none(
        ttl=ttl,
        actions=actions,
        targets=targets,
        context=context,
        onBehalfOf=on_behalf_of,
        requesterToken=requester_token or None,
    )
    reply = yield from http.send("POST", "/v1/handoffs", body, expects=("id", "expiresAt", "token"))
    return Handoff(reply["id"], reply["expiresAt"], reply["token"], reply.get("requesterToken"))


def confirmation_link(http: Http, proposal: Proposal | Plan | str) -> Steps[ConfirmationLink]:
    reply = yield from http.send("POST", f"{_path_of(proposal)}/confirmation-link", expects=("url",))
    return ConfirmationLink(reply["url"], reply.get("expiresAt"))
