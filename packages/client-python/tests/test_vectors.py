"""The TypeScript client's tests read the same file, so that the two cannot drift apart."""

import dataclasses
import json
from pathlib import Path

import httpx
import pytest

from countersign import (
    Countersign,
    CountersignError,
    Plan,
    Proposal,
    repeats_of,
    result_of,
    result_of_failure,
    result_of_plan,
    start_run,
)
from countersign._tool_result import result_without_function

VECTORS = json.loads((Path(__file__).parents[2] / "client" / "vectors.json").read_bytes())


def answering(handler, **options):
    return Countersign(token="t", http=httpx.Client(transport=httpx.MockTransport(handler)), **options)


@pytest.mark.parametrize("vector", VECTORS["repeats"])
def test_a_call_is_named_as_in_typescript(vector):
    assert repeats_of(*map(vector.get, ("runId", "callId", "turn", "again"))) == vector["repeats"]


@pytest.mark.parametrize("vector", VECTORS["results"])
def test_a_model_reads_the_same_of_a_proposal(vector):
    repeat = vector.get("repeat", {})
    proposal = Proposal.from_json(vector["proposal"])
    assert result_of(proposal, repeated=bool(repeat), can_ask_again=repeat.get("canAskAgain")) == vector["result"]


def test_a_model_reads_the_same_of_failures_and_of_its_own_tools():
    for it in VECTORS["failures"]:
        assert result_of_failure(CountersignError(it["message"], code=it["code"], outcome=it["outcome"])) == it
    stuck = VECTORS["withoutFunction"]
    assert result_without_function(Proposal.from_json(stuck["proposal"])) == stuck["result"]
    action = {"name": "pay", "description": "", "effect": "irreversible", "args": {}}
    run = start_run(answering(lambda _: httpx.Response(200, json={"items": [action]})))
    assert [dataclasses.asdict(tool) for tool in run.tools[1:]] == VECTORS["ownTools"]


@pytest.mark.usefixtures("no_backoff")
@pytest.mark.parametrize("vector", VECTORS["retries"], ids=lambda vector: vector["rule"])
def test_retries(vector):
    bodies = []

    def answer(request):
        reply = vector["replies"][len(bodies)]
        bodies.append(request.content)
        text = json.dumps({"code": reply["code"], "detail": "No."}) if "code" in reply else "<html>"
        headers = {"retry-after": reply.get("retryAfter", ""), "location": "/elsewhere"}
        return httpx.Response(reply["status"], text=text, headers=headers)

    with pytest.raises(CountersignError) as caught:
        answering(answer, attempts=2).propose("pay", {}, key=vector.get("key"))
    assert {"code": caught.value.code, "outcome": caught.value.outcome} == vector["error"]
    assert bodies == [bodies[0]] * len(vector["replies"])


def test_a_renamed_tool_proposes_its_action_also_once_more_after_an_error():
    action, earlier, proposed = VECTORS["renamed"]["action"], VECTORS["renamed"]["earlier"], []

    def answer(request):
        if request.content:
            proposed.append(json.loads(request.content))
        return httpx.Response(200, json={"items": [action]} if request.url.path == "/v1/actions" else earlier)

    run = start_run(answering(answer))
    run.call(action["tool"], {})
    run.call("countersign_again", {"id": earlier["id"]})
    assert run.tools[0].name == action["tool"]
    assert [(it["action"], it["repeats"].get("again")) for it in proposed] == [
        (action["name"], None),
        (action["name"], earlier["id"]),
    ]


@pytest.mark.parametrize("vector", VECTORS["plans"])
def test_a_model_reads_the_same_of_a_plan(vector):
    repeat, plan = vector.get("repeat", {}), Plan.from_json(vector["plan"])
    assert result_of_plan(plan, repeated=bool(repeat), can_ask_again=repeat.get("canAskAgain")) == vector["result"]


def test_the_tool_for_plans_is_as_in_typescript_and_proposes_each_action_under_its_own_name():
    vector, proposed = VECTORS["planTool"], []

    def answer(request):
        if request.content:
            proposed.append(json.loads(request.content))
        replies = {"actions": {"items": vector["actions"]}, "plans": vector["earlier"]}
        return httpx.Response(
            200, json=replies.get(request.url.path.split("/")[2], {**vector["earlier"], "action": "plan"})
        )

    run = start_run(answering(answer), plans=True)
    assert dataclasses.asdict(run.tools[-1]) == vector["tool"]
    run.call("countersign_plan", {"steps": [{"action": "orders_refund", "args": {}}]})
    run.call("countersign_again", {"id": vector["earlier"]["id"]})
    assert proposed[0]["steps"][0]["action"] == "orders.refund"
    assert (proposed[1]["steps"], proposed[1]["onFailure"]) == (vector["again"]["steps"], "undo")
