"""One process starts a run of every framework, and exits. This process finishes them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import loops
import pytest
from loops import LOOPS, OVER_MCP
from scripted import LAST_ID, PROPOSAL_ID, script

import countersign

pytestmark = pytest.mark.anyio

AGENT = "framework-agent"
WAIT = [("countersign_wait", {"id": LAST_ID})]


def note(name: str, text: str = "hello"):
    return ("save_note", {"name": name, "text": text})


@pytest.fixture(scope="module")
def folder(tmp_path_factory) -> Path:
    return tmp_path_factory.mktemp("runs")


@pytest.fixture(scope="module")
def started(server, folder) -> dict[str, list[str]]:
    prompts = {
        name: script(
            [note(name), ("send_mail", {"name": name, "text": "hello"}), note(f"{name}-unwanted")],
            [note(name, "rude")],
        )
        for name in LOOPS
    }
    # Each wait of OpenAI Agents takes real time, and its first is the one that used to time out.
    # Pydantic AI's waits are in test_fastmcp.py.
    prompts |= {name: script([note(name)], *([WAIT] * 3 if "langchain" in name else [])) for name in OVER_MCP}
    order = {"url": server.url, "token": server.token(AGENT), "folder": str(folder), "prompts": prompts}
    env = {**os.environ, "PYTHONPATH": str(Path(countersign.__file__).parents[1])}
    command = [sys.executable, loops.__file__]
    child = subprocess.run(command, input=json.dumps(order), env=env, capture_output=True, text=True, timeout=300)
    assert child.returncode == 0, child.stderr
    return json.loads(child.stdout.splitlines()[-1])


@pytest.mark.parametrize("name", LOOPS)
async def test_a_run_resumes_in_another_process_with_one_effect(server, folder, started, name):
    loop, file = LOOPS[name](server.url, server.token(AGENT), folder / name), server.folder / "files" / name
    ids = {server.proposal(proposal_id)["target"]: proposal_id for proposal_id in started[name]}
    assert ids.keys() == {f"note/{name}", f"mail/{name}", f"note/{name}-unwanted"}
    assert (file.exists(), loop.outbox.exists()) == (False, False)
    server.approve(ids[f"note/{name}"])
    server.approve(ids[f"mail/{name}"])
    server.reject(ids[f"note/{name}-unwanted"], "One is enough.")
    for proposal_id in started[name]:
        loop.client.wait(proposal_id)
    assert file.read_text() == "hello"
    file.unlink()

    for _ in range(2):
        saved, mailed, rejected, denied = (await loop.resume()).read
        assert [(it["outcome"], it["note"]) for it in (saved, mailed)] == [("done", "Done.")] * 2
        assert mailed["result"] == "sent"
        assert (rejected["status"], rejected["message"]) == ("rejected", "One is enough.")
        assert (denied["code"], denied["message"]) == ("impolite", "Notes must be polite.")
        assert (file.exists(), loop.outbox.read_text()) == (False, "hello\n")


@pytest.mark.parametrize("name", OVER_MCP)
async def test_a_stock_mcp_client_outlasts_its_reviewer_and_reads_denials(server, started, name):
    client, file = server.client(AGENT), server.folder / "files" / name
    (proposal_id,) = set(PROPOSAL_ID.findall(" ".join(started[name])))
    assert all("Nothing has run yet" in text or "no outcome yet" in text for text in started[name])
    server.approve(proposal_id)
    assert client.wait(proposal_id).outcome == "done"
    file.unlink()

    # A second error from one tool ends a run of Pydantic AI.
    rude = [[note(name, "rude")]] * (1 if "pydantic" in name else 3)
    prompt = script([("countersign_wait", {"id": proposal_id})], [note(name)], *rude)
    headers = {"authorization": f"Bearer {server.token(AGENT)}"}
    done, repeated, *denials = await OVER_MCP[name](server.url, headers, prompt)
    assert name in done
    assert "Not done" not in done
    assert "Nothing new was run" in repeated
    assert ["Notes must be polite." in text for text in denials] == [True] * len(rude)
    assert not file.exists()
