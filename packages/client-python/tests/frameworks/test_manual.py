"""Runs the examples of the manual as they are written."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from scripted import LangChainModel, openai_model, pydantic_model, script

from countersign import AsyncCountersign, Countersign

PAGE = Path(__file__).parents[4] / "docs" / "reference" / "python-frameworks.md"
MODELS = {"LangGraph": LangChainModel, "OpenAI Agents": openai_model, "Pydantic AI": pydantic_model}


@pytest.mark.parametrize("heading", MODELS)
def test_the_example_completes_an_approved_write(server, monkeypatch, capsys, name, heading):
    def once_approved(wait):
        return lambda client, proposal_id: (server.approve(proposal_id), wait(client, proposal_id))[1]

    for client in (Countersign, AsyncCountersign):
        monkeypatch.setattr(client, "wait", once_approved(client.wait))
    monkeypatch.setenv("COUNTERSIGN_URL", server.url)
    monkeypatch.setenv("COUNTERSIGN_TOKEN", server.token("framework-agent"))
    code = re.search(f"## {heading}\n.*?```python\n(.*?)```", PAGE.read_text(), re.DOTALL)[1]
    given = {"model": MODELS[heading](), "prompt": script([("save_note", {"name": name, "text": "hello"})])}
    # An example makes its own event loop, which must not become this thread's.
    with ThreadPoolExecutor() as pool:
        pool.submit(exec, code, given).result()

    (read,) = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert json.loads(read)["outcome"] == "done"
    assert (server.folder / "files" / name).read_text() == "hello"
