import pytest
from network import losing

from countersign import AGAIN_TOOL, PLAN_TOOL, WAIT_TOOL, result_of, start_async_run, start_run

AGENT = "python-agent"


def save(name: str):
    return {"action": "py_save", "args": {"name": name, "text": "hello"}}


def test_a_plan_without_a_key_is_made_once_although_its_answer_is_lost(server, name, no_backoff):
    client = server.client(AGENT, http=losing("/v1/plans", times=1, delivered=True))
    plan = client.propose_plan([save(name), save(f"{name}-2")])
    assert (plan.status, plan.replayed, [step.status for step in plan.steps]) == ("pending", True, ["planned"] * 2)
    assert "hello" not in repr(plan)
    assert not client.wait_for_plan(plan, wait=0.02).final
    assert client.cancel_plan(plan).status == client.get_plan(plan.id).status == "cancelled"


@pytest.mark.anyio
async def test_a_partial_plan_says_which_steps_ran(server, name):
    client, files = server.async_client(AGENT), server.folder / "files"
    plan = await client.propose_plan([save(name), save(f"{name}-2")], key=name)
    (files / f"{name}-2").write_text("Someone else's.")
    server.approve(plan.id)
    plan = await client.wait_for_plan(plan)
    assert (plan.outcome, plan.failed_step, [step.outcome for step in plan.steps]) == ("partial", 1, ["done", "none"])

    run = await start_async_run(client, plans=True)
    for told in (await run.call(WAIT_TOOL, {"id": plan.id}), result_of(await client.get(plan.id))):
        assert told["note"].startswith("Only part of this plan took effect")
    assert (await run.call(AGAIN_TOOL, {"id": plan.id}))["code"] == "not_executed"
    assert (files / f"{name}-2").read_text() == "Someone else's."


def test_a_model_waits_for_a_plan_after_a_restart_and_is_told_of_a_repeat(server, name):
    client, args = server.client(AGENT), {"steps": [save(name), save(f"{name}-2")]}
    assert start_run(client).call(PLAN_TOOL, args)["code"] == "unknown_tool"
    waiting = start_run(client, id=name, plans=True, wait=0).call(PLAN_TOOL, args)
    assert (waiting["status"], waiting["outcome"]) == ("pending", "none")

    run = start_run(client, id=name, plans=True, on_pending=lambda plan: server.approve(plan.id))
    assert run.call(WAIT_TOOL, {"id": waiting["id"]})["outcome"] == "done"
    assert run.call(PLAN_TOOL, args)["repeated"]
    assert run.call(AGAIN_TOOL, {"id": waiting["id"]})["id"] != waiting["id"]
    assert [plan.outcome for plan in run.plans()] == ["done", "done"]
    for wrong in ({}, {"steps": []}, {"steps": [7]}, {**args, "on_failure": "undo"}):
        assert run.call(PLAN_TOOL, wrong)["note"] == "Nothing was proposed."
