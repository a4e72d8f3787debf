import subprocess
import sys
from pathlib import Path

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from loops import LOOPS, Stop
from scripted import LAST_ID, script

import countersign
from countersign.langgraph import make_tools, waiting_on

pytestmark = pytest.mark.anyio

ONE_FOR_EACH_ADAPTER = ["CreateAgent", "OpenAIAgents", "PydanticAI"]


@pytest.fixture(params=LOOPS)
def loop(request, server, tmp_path):
    return LOOPS[request.param](server.url, server.token("framework-agent"), tmp_path)


def mail(name: str, text: str = "hello"):
    return ("send_mail", {"name": name, "text": text})


async def test_resuming_approves_nothing(server, loop, name):
    paused = await loop.start(script([mail(name)], [("countersign_wait", {"id": LAST_ID})]))
    # Told that the call is approved, OpenAI Agents cannot pause it again. Its model then waits, which pauses.
    for insist in (False, True, False):
        assert await loop.resume(insist=insist, save=True) == paused
    (proposal_id,) = paused.waiting
    assert (server.proposal(proposal_id)["status"], loop.outbox.exists()) == ("pending", False)

    server.approve(proposal_id)
    assert (await loop.resume()).read[-1]["outcome"] == "done"
    assert loop.outbox.read_text() == "hello\n"


async def test_calls_of_one_turn_go_on_one_by_one(server, loop, name):
    calls = [mail(f"open-{name}", "allowed"), mail(f"{name}-1", "first"), mail(f"{name}-2", "second")]
    paused = await loop.start(script(calls))
    first, second = sorted(paused.waiting, key=lambda proposal_id: server.proposal(proposal_id)["target"])
    assert loop.outbox.read_text() == "allowed\n"
    server.approve(second)
    assert (await loop.resume(save=True)).waiting == [first]
    server.approve(server.edit(first, {"name": f"{name}-1", "text": "edited"}))
    read = (await loop.resume()).read
    assert [(it["outcome"], "repeated" in it) for it in read] == [("done", False)] * 3
    assert sum("changes" in it for it in read) == 1
    assert loop.outbox.read_text() == "allowed\nsecond\nedited\n"


@pytest.mark.parametrize("loop", ONE_FOR_EACH_ADAPTER, indirect=True)
async def test_a_models_repeat_runs_nothing_unless_it_asks_again(loop, name):
    once, again = [mail(f"open-{name}")], [("countersign_again", {"id": LAST_ID})]
    first, repeat, second = (await loop.start(script(once, once, again))).read
    assert (repeat["id"], repeat["repeated"]) == (first["id"], True)
    assert (second["outcome"], loop.outbox.read_text()) == ("done", "hello\nhello\n")


@pytest.mark.parametrize("loop", ONE_FOR_EACH_ADAPTER, indirect=True)
async def test_a_read_that_needs_approval_is_asked_for_once(server, loop, name):
    (server.folder / "files" / name).write_text("private")
    (proposal_id,) = (await loop.start(script([("read_note", {"name": name})]))).waiting
    server.approve(proposal_id)
    loop.client.wait(proposal_id)
    assert (await loop.resume()).read[0]["result"]["content"] == "private"


@pytest.mark.parametrize("loop", ONE_FOR_EACH_ADAPTER, indirect=True)
async def test_arguments_arrive_as_the_model_wrote_them(server, loop, name):
    args = {"name": f"open-{name}", "text": "hi", "config": "a", "context": "b"}
    bad = [("save_note", {**args, "text": 5}), ("save_note", {**args, "text": 2**60})]
    saved, *refused = (await loop.start(script([("save_note", args)], bad[:1], bad[1:]))).read
    assert server.proposal(saved["id"])["args"] == args
    assert [it["code"] for it in refused] == ["invalid_arguments"] * 2


@pytest.mark.parametrize(
    ("loop", "action"),
    [("CreateAgent", "save_note"), ("PlainToolNode", "save_once"), ("PydanticAI", "save_note")],
    indirect=["loop"],
)
async def test_the_frameworks_edit_replaces_the_proposal(server, loop, name, action):
    (original,) = (await loop.start(script([(action, {"name": name, "text": "old"})]))).waiting
    edit = {"name": name, "text": "new"}
    (edited,) = (await loop.resume(edit=edit)).waiting
    assert server.proposal(original)["status"] == "superseded"
    assert (await loop.resume(edit=edit)).waiting == [edited]
    server.approve(edited)
    loop.client.wait(edited)
    file = server.folder / "files" / name
    assert file.read_text() == "new"
    file.unlink()

    assert (await loop.resume(edit=edit)).read[0]["outcome"] == "done"
    assert "changes" in (await loop.resume()).read[0]
    late = (await loop.resume(edit={"name": name, "text": "too late"})).read[0]
    assert (late["code"], file.exists()) == ("revision_conflict", False)


@pytest.mark.parametrize("loop", ["PydanticAI"], indirect=True)
async def test_an_edit_of_a_derived_key_withdraws_the_proposal(server, loop, name):
    (original,) = (await loop.start(script([("save_once", {"name": name, "text": "hi"})]))).waiting
    (edited,) = (await loop.resume(edit={"name": f"{name}-2", "text": "hi"})).waiting
    assert [server.proposal(it)["status"] for it in (original, edited)] == ["cancelled", "pending"]


@pytest.mark.parametrize("loop", ["OpenAIAgents"], indirect=True)
async def test_a_rejection_in_the_state_withdraws_the_proposal_unless_it_has_run(server, loop, name):
    calls = [("save_note", {"name": f"{name}-{number}", "text": "hi"}) for number in (1, 2)]
    ran, withdrawn = (await loop.start(script(calls))).waiting
    server.approve(ran)
    loop.client.wait(ran)
    done, rejected = (await loop.resume(reject=True)).read
    assert (done["outcome"], rejected, server.proposal(withdrawn)["status"]) == ("done", "Rejected.", "cancelled")


async def test_openai_agents_reads_afresh_when_a_provider_uses_an_id_again(server, tmp_path, name):
    loop, file = LOOPS["OpenAIAgents"](server.url, server.token("framework-agent"), tmp_path), f"open-{name}"
    for content in ("before", "after"):
        (server.folder / "files" / file).write_text(content)
        assert (await loop.start(script([("read_note", {"name": file})]))).read[0]["result"]["content"] == content


@pytest.mark.parametrize("loop", ["CreateAgent", "PlainToolNode"], indirect=True)
def test_a_graph_also_pauses_without_an_event_loop(server, loop, name):
    graph = loop.graph_of(make_tools(loop.client, **loop.options), InMemorySaver())
    config = {"configurable": {"thread_id": name}}
    graph.invoke({"messages": [("user", script([mail(f"{name}-1"), mail(f"{name}-2")]))]}, config)
    for proposal_id in waiting_on(graph.get_state(config)):
        server.approve(proposal_id)
    answer = graph.invoke(None, config)["messages"][-1].text
    assert [it["outcome"] for it in Stop([], answer).read] == ["done", "done"]
    assert loop.outbox.read_text() == "hello\nhello\n"


@pytest.mark.parametrize("loop", ["CreateAgent"], indirect=True)
def test_a_graph_without_a_thread_is_told_what_it_lacks(loop, name):
    graph = loop.graph_of(make_tools(loop.client, **loop.options), None)
    with pytest.raises(ValueError, match="a checkpointer and a `thread_id`"):
        graph.invoke({"messages": [("user", script([mail(name)]))]})


def test_importing_countersign_imports_no_framework():
    code = (
        "import countersign, sys; print(sys.modules.keys() & {'agents', 'langchain_core', 'langgraph', 'pydantic_ai'})"
    )
    folder = Path(countersign.__file__).parents[1]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=folder, text=True) == "set()\n"
