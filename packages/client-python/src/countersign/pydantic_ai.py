"""Countersign's actions as tools for Pydantic AI, which pause the run with `ApprovalRequired`."""

import uuid
from typing import Any

from pydantic_ai import ApprovalRequired, DeferredToolRequests, DeferredToolResults, RunContext, Tool
from pydantic_ai.messages import ModelResponse

from ._client import Client
from ._pausing import Functions, Omitted, PausingTools, ToolCall, is_open
from ._tool_result import ToolResult
from ._types import Source

__all__ = ["make_tools", "make_tools_async", "resume_with", "waiting_on"]

_METADATA_KEY = "countersign_proposal"


def _turn_of(context: RunContext[Any]) -> str:
    """The time of the model's response, since `run_step` starts again on a resume and history may be trimmed."""
    for message in reversed(context.messages):
        if isinstance(message, ModelResponse) and any(
            call.tool_call_id == context.tool_call_id for call in message.tool_calls
        ):
            return f"{message.timestamp.timestamp():.6f}"
    return ""


def _tools_of(pausing: PausingTools, omitted: Omitted | None) -> list[Tool[Any]]:
    async def call(context: RunContext[Any], /, **args: Any) -> ToolResult:
        run_id = context.conversation_id or str(uuid.uuid4())
        made = ToolCall(run_id, context.tool_call_id, _turn_of(context), context.tool_name or "", args)
        result = await pausing.client._drive_async(pausing.answer(made, omitted(context) if omitted else {}))
        if is_open(result):
            raise ApprovalRequired({_METADATA_KEY: result["id"]})
        return result

    return [
        Tool.from_schema(call, tool.name, tool.description, dict(tool.parameters), takes_ctx=True)
        for tool in pausing.tools
    ]


def make_tools(
    client: Client, *, functions: Functions = (), omitted: Omitted | None = None, source: Source | None = None
) -> list[Tool[Any]]:
    """Tools for an `Agent` whose `output_type` includes `DeferredToolRequests`. They serve every conversation.

    `functions` are the gated functions of the actions that the agent performs. `omitted` is given the `RunContext`,
    and returns the values of the parameters that they list in `omit`.
    """
    return _tools_of(client._drive(PausingTools.fetch(client, functions, source)), omitted)


async def make_tools_async(
    client: Client, *, functions: Functions = (), omitted: Omitted | None = None, source: Source | None = None
) -> list[Tool[Any]]:
    """`make_tools` for an event loop."""
    return _tools_of(await client._drive_async(PausingTools.fetch(client, functions, source)), omitted)


def _proposals_by_call(requests: DeferredToolRequests) -> dict[str, str]:
    found = {call.tool_call_id: requests.metadata.get(call.tool_call_id, {}) for call in requests.approvals}
    return {call_id: metadata[_METADATA_KEY] for call_id, metadata in found.items() if _METADATA_KEY in metadata}


def waiting_on(output: object) -> list[str]:
    """The ids of the proposals that a run waits on, given its `output`."""
    if not isinstance(output, DeferredToolRequests):
        return []
    return list(dict.fromkeys(_proposals_by_call(output).values()))


def resume_with(requests: DeferredToolRequests) -> DeferredToolResults:
    """The `deferred_tool_results` that let Countersign's calls go on. It approves no proposal, and no other tool."""
    return requests.build_results(approvals=dict.fromkeys(_proposals_by_call(requests), True))
