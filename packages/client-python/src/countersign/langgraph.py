"""Countersign's actions as tools for LangGraph and LangChain, which pause the graph with `interrupt`."""

import asyncio
import json
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, NoReturn

from langchain_core.messages import AIMessage
from langchain_core.tools import BaseTool, StructuredTool
from langgraph.prebuilt import ToolRuntime
from langgraph.types import interrupt

from ._client import Client
from ._pausing import Functions, Omitted, PausingTools, ToolCall, is_open
from ._run import Tool
from ._tool_result import ToolResult
from ._types import Source

__all__ = ["make_tools", "make_tools_async", "waiting_on"]

_INTERRUPT_KEY = "countersign_proposals"
_RUNTIME_PARAMETER = "countersign_runtime"

# A plain `ToolNode` runs all of a turn's calls as one task, which ends at the first interrupt. So a call waits for
# its siblings before it pauses: none is cut off in the middle of a gated function, and the interrupt names them all.
_Siblings = list[Future[str | None]]
_siblings_by_task: dict[tuple[str, str], _Siblings] = {}
_lock = threading.Lock()


@contextmanager
def _among_siblings(runtime: ToolRuntime[Any, Any]) -> Iterator[tuple[list[str], _Siblings]]:
    """The block adds its proposal's id to the list if that is open."""
    settings = runtime.config["configurable"]
    task = (str(settings["thread_id"]), settings.get("checkpoint_ns", ""))
    own: Future[str | None] = Future()
    # A sibling that is cancelled while it waits for this call must not cancel this future.
    own.set_running_or_notify_cancel()
    with _lock:
        siblings = _siblings_by_task.setdefault(task, [])
        siblings.append(own)
    open_ids: list[str] = []
    try:
        yield open_ids, siblings
    finally:
        with _lock:
            own.set_result(next(iter(open_ids), None))
            if all(sibling.done() for sibling in siblings):
                del _siblings_by_task[task]


def _pause(ids: list[str | None]) -> NoReturn:
    value = {_INTERRUPT_KEY: list(dict.fromkeys(filter(None, ids)))}
    # `interrupt` gives back the values of earlier resumes before it pauses again, and none of them is an approval.
    # It counts those for the whole task, which siblings in threads share.
    with _lock:
        while True:
            interrupt(value)


def _turn_of(runtime: ToolRuntime[Any, Any]) -> str:
    """The id of the model's message, since `update_state` changes the step."""
    state = runtime.state
    messages = state.get("messages") if isinstance(state, Mapping) else getattr(state, "messages", state)
    for message in reversed(messages if isinstance(messages, list) else []):
        is_caller = isinstance(message, AIMessage) and any(
            call["id"] == runtime.tool_call_id for call in message.tool_calls
        )
        if is_caller and message.id:
            return str(message.id)
    return str(runtime.config["configurable"].get("checkpoint_ns", ""))


class _CountersignTool(StructuredTool):
    def _to_args_and_kwargs(
        self, tool_input: str | dict[str, Any], tool_call_id: str | None
    ) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """As keywords, arguments with names such as `config` would be overwritten by LangChain's own."""
        args = dict(tool_input) if isinstance(tool_input, dict) else {}
        runtime = args.pop(_RUNTIME_PARAMETER, None)
        if not isinstance(runtime, ToolRuntime) or not runtime.config.get("configurable", {}).get("thread_id"):
            raise ValueError(
                f"The tool {self.name} pauses its graph. Call it from `create_agent` or a `ToolNode`, "
                "with a checkpointer and a `thread_id`."
            )
        return (args, runtime), {}


def _tool_of(pausing: PausingTools, tool: Tool, omitted: Omitted | None) -> BaseTool:
    def steps_of(args: dict[str, Any], runtime: ToolRuntime[Any, Any]) -> Any:
        run_id = str(runtime.config["configurable"]["thread_id"])
        call = ToolCall(run_id, runtime.tool_call_id, _turn_of(runtime), tool.name, args)
        return pausing.answer(call, omitted(runtime) if omitted else {})

    def blocking(args: dict[str, Any], countersign_runtime: ToolRuntime[Any, Any]) -> str:
        pausing.require_blocking(tool.name)
        with _among_siblings(countersign_runtime) as (open_ids, siblings):
            result: ToolResult = pausing.client._drive(steps_of(args, countersign_runtime))
            if not is_open(result):
                return json.dumps(result, ensure_ascii=False)
            open_ids.append(result["id"])
        _pause([sibling.result() for sibling in siblings])

    async def awaiting(args: dict[str, Any], countersign_runtime: ToolRuntime[Any, Any]) -> str:
        with _among_siblings(countersign_runtime) as (open_ids, siblings):
            result: ToolResult = await pausing.client._drive_async(steps_of(args, countersign_runtime))
            if not is_open(result):
                return json.dumps(result, ensure_ascii=False)
            open_ids.append(result["id"])
        _pause([await asyncio.wrap_future(sibling) for sibling in siblings])

    return _CountersignTool(
        name=tool.name,
        description=tool.description,
        args_schema={"properties": {}, **tool.parameters},
        func=blocking,
        coroutine=awaiting,
    )


def make_tools(
    client: Client, *, functions: Functions = (), omitted: Omitted | None = None, source: Source | None = None
) -> list[BaseTool]:
    """Tools for `create_agent` or a `ToolNode`. They serve every thread, under `invoke` and `ainvoke` alike.

    `functions` are the gated functions of the actions that the agent performs. `omitted` is given the `ToolRuntime`,
    and returns the values of the parameters that they list in `omit`.
    """
    pausing = client._drive(PausingTools.fetch(client, functions, source))
    return [_tool_of(pausing, tool, omitted) for tool in pausing.tools]


async def make_tools_async(
    client: Client, *, functions: Functions = (), omitted: Omitted | None = None, source: Source | None = None
) -> list[BaseTool]:
    """`make_tools` for an event loop."""
    pausing = await client._drive_async(PausingTools.fetch(client, functions, source))
    return [_tool_of(pausing, tool, omitted) for tool in pausing.tools]


def waiting_on(paused: Any) -> list[str]:
    """The ids of the proposals that a graph waits on, given what `invoke` or `get_state` returned."""
    interrupts = paused.get("__interrupt__", ()) if isinstance(paused, Mapping) else paused.interrupts
    values = [it.value for it in interrupts if isinstance(it.value, Mapping)]
    return list(dict.fromkeys(proposal_id for value in values for proposal_id in value.get(_INTERRUPT_KEY, ())))
