"""Each framework's real loop behind one interface. A loop keeps a paused run only in its folder."""

import asyncio
import json
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path

from scripted import LangChainModel, openai_model, pydantic_model  # isort: skip

import agents
import pydantic_ai
from agents.mcp import MCPServerStreamableHttp
from langchain.agents import create_agent
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command
from pydantic import TypeAdapter
from pydantic_ai.mcp import MCPToolset

import countersign.langgraph as for_langgraph
import countersign.openai_agents as for_openai
import countersign.pydantic_ai as for_pydantic
from countersign import Countersign, gated

with warnings.catch_warnings(action="ignore"):
    from fastmcp.client.transports import StreamableHttpTransport
    from langchain.mcp import MCPAdapter


@dataclass
class Stop:
    """Where a run stopped: at the proposals that it waits on, or at its answer."""

    waiting: list[str]
    answer: str = ""

    @property
    def read(self) -> list[dict]:
        return [json.loads(text) for text in json.loads(self.answer)]


@gated(omit=["outbox"])
def send_mail(name: str, text: str, outbox: Path) -> str:
    with outbox.open("a") as file:
        file.write(f"{text}\n")
    return "sent"


class Loop:
    """`resume` always starts from the state that `start` saved, unless it is told to save the new one."""

    def __init__(self, url: str, token: str, folder: Path) -> None:
        self.client = Countersign(url=url, token=token)
        self.folder = folder
        folder.mkdir(exist_ok=True)
        self.outbox = folder / "outbox"
        self.options = {"functions": [send_mail], "omitted": lambda _: {"outbox": self.outbox}}


class CreateAgent(Loop):
    def graph_of(self, tools, checkpointer):
        return create_agent(LangChainModel(), tools, checkpointer=checkpointer)

    async def _run(self, input_for, save: bool) -> Stop:
        saved, working = self.folder / "saved.db", self.folder / "working.db"
        working.write_bytes(saved.read_bytes() if saved.exists() else b"")
        async with AsyncSqliteSaver.from_conn_string(str(working)) as checkpointer:
            graph = self.graph_of(await for_langgraph.make_tools_async(self.client, **self.options), checkpointer)
            config = {"configurable": {"thread_id": str(self.folder)}}
            result = await graph.ainvoke(await input_for(graph, config), config)
        if save:
            working.replace(saved)
        return Stop(for_langgraph.waiting_on(result), result["messages"][-1].text)

    async def start(self, prompt: str) -> Stop:
        async def ask(*_):
            return {"messages": [("user", prompt)]}

        return await self._run(ask, save=True)

    async def resume(self, *, save=False, insist=False, edit=None) -> Stop:
        async def go_on(graph, config):
            state = await graph.aget_state(config)
            if edit:
                asked = state.values["messages"][-1]
                edited = asked.model_copy(update={"tool_calls": [{**asked.tool_calls[0], "args": edit}]})
                await graph.aupdate_state(config, {"messages": [edited]}, as_node="model")
            return Command(resume={it.id: "approve" for it in state.interrupts}) if insist else None

        return await self._run(go_on, save)


class PlainToolNode(CreateAgent):
    def graph_of(self, tools, checkpointer):
        graph = StateGraph(MessagesState)
        graph.add_node("model", lambda state: {"messages": [LangChainModel().invoke(state["messages"])]})
        graph.add_node("tools", ToolNode(tools))
        graph.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
        return graph.compile(checkpointer)


class OpenAIAgents(Loop):
    async def _agent(self):
        run = await for_openai.start_run(self.client, id=str(self.folder), **self.options)
        return run, agents.Agent("assistant", model=openai_model(), tools=run.tools)

    async def _stop(self, run, result, save: bool) -> Stop:
        if save:
            (self.folder / "state").write_text(result.to_state().to_string())
        return Stop(await run.waiting_on(result), result.final_output or "")

    async def start(self, prompt: str) -> Stop:
        run, agent = await self._agent()
        return await self._stop(run, await agents.Runner.run(agent, prompt), save=True)

    async def resume(self, *, save=False, insist=False, reject=False) -> Stop:
        run, agent = await self._agent()
        state = await agents.RunState.from_string(agent, (self.folder / "state").read_text())
        for item in state.get_interruptions() if reject else []:
            state.reject(item, rejection_message='"Rejected."')
        await run.release(state)
        for item in state.get_interruptions() if insist else []:
            state.approve(item)
        return await self._stop(run, await agents.Runner.run(agent, state), save)


class PydanticAI(Loop):
    SAVED = TypeAdapter(tuple[list[pydantic_ai.ModelMessage], str | pydantic_ai.DeferredToolRequests])

    async def _run(self, prompt, save: bool, **history) -> Stop:
        tools = await for_pydantic.make_tools_async(self.client, **self.options)
        agent = pydantic_ai.Agent(pydantic_model(), tools=tools, output_type=[str, pydantic_ai.DeferredToolRequests])
        result = await agent.run(prompt, **history)
        if save:
            (self.folder / "state").write_bytes(self.SAVED.dump_json((result.all_messages(), result.output)))
        return Stop(for_pydantic.waiting_on(result.output), result.output if isinstance(result.output, str) else "")

    async def start(self, prompt: str) -> Stop:
        return await self._run(prompt, save=True)

    async def resume(self, *, save=False, insist=False, edit=None) -> Stop:
        messages, requests = self.SAVED.validate_json((self.folder / "state").read_bytes())
        results = requests.build_results(approve_all=True) if insist else for_pydantic.resume_with(requests)
        if edit:
            results.approvals["call_0"] = pydantic_ai.ToolApproved(override_args=edit)
        return await self._run(None, save, message_history=messages, deferred_tool_results=results)


LOOPS = {loop.__name__: loop for loop in (CreateAgent, PlainToolNode, OpenAIAgents, PydanticAI)}

# The stock clients, at their defaults. Two would be held for 45 s at each call, so their address asks for less.


async def langchain_over_mcp(url: str, headers: dict[str, str], prompt: str) -> list[str]:
    async with MCPAdapter(StreamableHttpTransport(f"{url}/mcp?wait=0.2", headers)) as adapter:
        agent = create_agent(LangChainModel(), await adapter.list_tools())
        return json.loads((await agent.ainvoke({"messages": [("user", prompt)]}))["messages"][-1].text)


async def openai_over_mcp(url: str, headers: dict[str, str], prompt: str) -> list[str]:
    async with MCPServerStreamableHttp({"url": f"{url}/mcp", "headers": headers}) as server:
        agent = agents.Agent("assistant", model=openai_model(), mcp_servers=[server])
        return json.loads((await agents.Runner.run(agent, prompt)).final_output)


async def pydantic_over_mcp(url: str, headers: dict[str, str], prompt: str) -> list[str]:
    agent = pydantic_ai.Agent(pydantic_model(), toolsets=[MCPToolset(f"{url}/mcp?wait=0.2", headers=headers)])
    return json.loads((await agent.run(prompt)).output)


OVER_MCP = {run.__name__: run for run in (langchain_over_mcp, openai_over_mcp, pydantic_over_mcp)}


async def start_all(url: str, token: str, folder: str, prompts: dict[str, str]) -> dict[str, list[str]]:
    async def start(name: str) -> list[str]:
        if name in OVER_MCP:
            return await OVER_MCP[name](url, {"authorization": f"Bearer {token}"}, prompts[name])
        return (await LOOPS[name](url, token, Path(folder, name)).start(prompts[name])).waiting

    return {name: await start(name) for name in prompts}


if __name__ == "__main__":
    print(json.dumps(asyncio.run(start_all(**json.load(sys.stdin)))))
