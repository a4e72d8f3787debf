"""Pydantic AI and a plain FastMCP program send the gateway the same bytes, and it must be right for both."""

import asyncio
import json
import time

import pytest
from scripted import LAST_ID, PROPOSAL_ID, pydantic_model, script

# isort: split
import pydantic_ai
from fastmcp import Client
from fastmcp.client.transports import StreamableHttpTransport
from fastmcp.exceptions import ToolError
from mcp.types import Implementation
from pydantic_ai.mcp import MCPToolset

pytestmark = pytest.mark.anyio

AGENT = "framework-agent"
NEW_REQUEST = "Checking the call."


def gateway(server, wait: float | None = 0.05, agent: str = AGENT) -> tuple[str, dict[str, str]]:
    query = "" if wait is None else f"?wait={wait}"
    return f"{server.url}/mcp{query}", {"authorization": f"Bearer {server.token(agent)}"}


def program(*address, **options) -> Client:
    return Client(StreamableHttpTransport(*gateway(*address)), **options)


def agent_of(*address, **options) -> pydantic_ai.Agent:
    url, headers = gateway(*address)
    return pydantic_ai.Agent(pydantic_model(), toolsets=[MCPToolset(url, headers=headers, **options)])


def note(name: str, text: str = "hello"):
    return ("save_note", {"name": name, "text": text})


def until_pending(server, proposal_id: str) -> str:
    deadline = time.monotonic() + 60
    while server.proposal(proposal_id)["status"] != "pending":
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return proposal_id


async def open_proposal(server, client: Client, name: str) -> str:
    result = await client.call_tool_mcp(*note(name))
    assert result.is_error
    return until_pending(server, result.meta["countersign/proposal"]["id"])


@pytest.mark.parametrize(("repeats", "edits"), [(False, False), (True, False), (True, True)])
async def test_pydantic_ai_outlasts_a_slow_reviewer(server, name, repeats, edits):
    heard = []

    async def review_in_a_later_round(_progress, _total, message):
        heard.append(message)
        if message == NEW_REQUEST and heard.count(NEW_REQUEST) == 4:
            proposal_id = until_pending(server, PROPOSAL_ID.findall(str(messages))[0])
            server.approve(
                until_pending(server, server.edit(proposal_id, note(name, "edited")[1])) if edits else proposal_id
            )
            assert server.client(AGENT).wait(proposal_id).outcome == "done"

    again = note(name) if repeats else ("countersign_wait", {"id": LAST_ID})
    with pydantic_ai.capture_run_messages() as messages:
        result = await agent_of(server, progress_handler=review_in_a_later_round).run(script([note(name)], [again]))
    waiting, done = json.loads(result.output)
    assert "Call countersign_wait" in waiting
    assert name in done
    assert ("edited in review" in done, "Nothing new was run" in done) == (edits, False)
    assert (server.folder / "files" / name).read_text() == ("edited" if edits else "hello")


async def test_pydantic_ai_outlasts_two_slow_calls_of_one_tool(server, name):
    links = []

    async def review_when_others_have_given_up(_progress, _total, message):
        link = message.split()[-1]
        if "/inbox/proposals/" in link and link not in links:
            links.append(link)
            proposal_id = link.rpartition("/")[2]
            async with program(server, None, client_info=Implementation(name="other", version="1")) as other:
                assert (await other.call_tool_mcp("countersign_wait", {"id": proposal_id})).is_error
            server.approve(proposal_id)

    agent = agent_of(server, None, progress_handler=review_when_others_have_given_up)
    result = await agent.run(script([note(name)], [note(f"{name}-2")]))
    assert ["Nothing" in text for text in json.loads(result.output)] == [False, False]
    assert [(server.folder / "files" / it).read_text() for it in (name, f"{name}-2")] == ["hello", "hello"]


async def test_the_call_that_made_a_proposal_is_no_repeat_in_a_later_round(server, name):
    async with program(server) as client:
        proposal_id = await open_proposal(server, client, name)
        server.approve(proposal_id)
        assert server.client(AGENT).wait(proposal_id).outcome == "done"
        result = await client.session.call_tool(*note(name), request_state=f"1 {proposal_id} {proposal_id}")
    assert not result.is_error
    assert not result.meta["countersign/proposal"].get("replayed")


async def test_two_denials_end_a_run_unless_it_takes_errors_as_failures(server, name):
    prompt = script([note(name, "rude")], [note(name, "rude")])
    with pytest.raises(pydantic_ai.UnexpectedModelBehavior, match="exceeded max retries"):
        await agent_of(server, None).run(prompt)
    result = await agent_of(server, None, tool_error_behavior="failed").run(prompt)
    assert ["Notes must be polite." in text for text in json.loads(result.output)] == [True, True]


@pytest.mark.parametrize(("mode", "requests"), [("auto", 11), ("legacy", 1)])
async def test_a_program_takes_nothing_else_for_a_success(server, name, mode, requests):
    heard = []

    async def listen(_progress, _total, message):
        heard.append(message)

    async with program(server, None, mode=mode) as client:
        with pytest.raises(ToolError, match="Notes must be polite"):
            await client.call_tool(*note(name, "rude"))
    async with program(server, mode=mode) as client:
        proposal_id = await open_proposal(server, client, name)
        with pytest.raises(ToolError, match=f"Nothing has run yet. Proposal {proposal_id}"):
            await client.call_tool(*note(name), progress_handler=listen)
        assert heard.count(NEW_REQUEST) == requests
        server.reject(proposal_id, "One is enough.")
        with pytest.raises(ToolError, match="One is enough"):
            await client.call_tool("countersign_wait", {"id": proposal_id})


async def test_a_round_proposes_nothing_and_gives_no_access(server, name):
    async def code_of(client, state):
        result = await client.session.call_tool(*note(f"open-{name}"), request_state=state)
        assert result.is_error
        return result.meta.get("countersign/refusal", {}).get("code") or result.meta["countersign/proposal"]["status"]

    async with program(server) as client, program(server, 0.05, "python-agent") as stranger:
        proposal_id = await open_proposal(server, client, name)
        assert await code_of(client, f"10 {proposal_id}") == "pending"
        assert await code_of(stranger, f"1 {proposal_id}") == await code_of(client, "1 none") == "not_found"
        for state in ["", proposal_id, f"-1 {proposal_id}", f"1 {proposal_id} a b"]:
            assert await code_of(client, state) == "invalid_request"
    assert not (server.folder / "files" / f"open-{name}").exists()


async def test_the_last_call_to_give_up_withdraws_the_proposal_in_a_later_round(server, name):
    async def held(client, **round):
        named = asyncio.get_running_loop().create_future()

        async def listen(_progress, _total, message):
            if not named.done() and (ids := PROPOSAL_ID.findall(message)):
                named.set_result(ids[0])

        call = asyncio.create_task(client.session.call_tool(*note(name), progress_callback=listen, **round))
        return call, await asyncio.wait_for(named, 60)

    async def ignore(*_):
        pass

    async with program(server, None) as client, program(server) as brief:
        first, proposal_id = await held(client)
        joined = await brief.session.call_tool(*note(name), progress_callback=ignore, allow_input_required=True)
        second, _ = await held(client, request_state=joined.request_state)
        first.cancel()
        second.cancel()
        assert (await server.async_client(AGENT).wait(proposal_id, wait=60)).status == "cancelled"
