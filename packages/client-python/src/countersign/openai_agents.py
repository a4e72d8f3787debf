"""Countersign's actions as tools for the OpenAI Agents SDK, which pause the run with `needs_approval`."""

import json
import uuid
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any

from agents import FunctionTool, RunContextWrapper, RunResult, RunResultStreaming, RunState, ToolApprovalItem
from agents.tool_context import ToolContext

from . import _api
from ._client import Client
from ._errors import CountersignError
from ._pausing import Functions, Omitted, PausingTools, ToolCall
from ._run import Tool, _hash_of
from ._tool_result import result_of_failure
from ._types import Proposal, Source

__all__ = ["AgentRun", "start_run"]

Paused = RunResult | RunResultStreaming | RunState[Any, Any]
Proposed = Proposal | CountersignError


def _parse(arguments: str | None) -> object:
    try:
        return json.loads(arguments or "{}")
    except (ValueError, RecursionError):
        return None


def _must_wait(proposed: Proposed) -> bool:
    return isinstance(proposed, Proposal) and not _api.is_settled(proposed)


class AgentRun:
    """One conversation's tools."""

    def __init__(self, pausing: PausingTools, id: str, omitted: Omitted | None) -> None:
        if not id:
            raise ValueError("A run's id must not be empty.")
        self.id = id
        self._pausing = pausing
        self._omitted = omitted
        # By call id, from `needs_approval` to the call itself, if there is no pause in between.
        self._ready: dict[str, Proposed] = {}
        self.tools = [self._function_tool(tool) for tool in pausing.tools]

    def _call_of(self, name: str, call_id: str | None, args: object) -> ToolCall:
        # The SDK neither numbers turns nor edits calls, so other arguments under one id are another call.
        return ToolCall(self.id, call_id, _hash_of(args), name, args)

    async def _propose(self, call: ToolCall) -> Proposed:
        try:
            return await self._pausing.client._drive_async(self._pausing.propose(call))
        except CountersignError as error:
            return error

    def _is_old_read(self, proposed: Proposed) -> bool:
        if not isinstance(proposed, Proposal) or not (proposed.replayed and proposed.final):
            return False
        action = self._pausing.action_named(proposed.action)
        return action is not None and action.effect == "read"

    def _function_tool(self, tool: Tool) -> FunctionTool:
        # This is the only point at which the SDK can pause, so the proposal is made here.
        async def needs_approval(_: RunContextWrapper[Any], args: dict[str, Any], call_id: str) -> bool:
            call = self._call_of(tool.name, call_id, args)
            proposed = await self._propose(call)
            if self._is_old_read(proposed):
                # The provider has used this id before. A resume could not find the fresh read, so it does not pause.
                proposed = await self._propose(replace(call, turn=str(uuid.uuid4())))
            elif _must_wait(proposed):
                return True
            self._ready[call_id] = proposed
            return False

        async def invoke(context: ToolContext[Any], arguments: str) -> str:
            call = self._call_of(tool.name, context.tool_call_id, _parse(arguments))
            proposed = self._ready.pop(context.tool_call_id, None) or await self._propose(call)
            if isinstance(proposed, CountersignError):
                return json.dumps(result_of_failure(proposed), ensure_ascii=False)
            steps = self._pausing.conclude(proposed, self._omitted(context) if self._omitted else {})
            return json.dumps(await self._pausing.client._drive_async(steps), ensure_ascii=False)

        # A strict schema would make every argument required.
        schema = dict(tool.parameters)
        return FunctionTool(
            tool.name, tool.description, schema, invoke, strict_json_schema=False, needs_approval=needs_approval
        )

    async def _paused_calls(self, paused: Paused) -> AsyncIterator[tuple[ToolApprovalItem, Proposed]]:
        """Saved state holds no proposal's id, so each is found by delivering its call again."""
        for item in paused.get_interruptions() if isinstance(paused, RunState) else paused.interruptions:
            # Another agent of the run may have a tool of the same name, under another token or none.
            if not any(tool.name == item.name and any(tool is it for it in item.agent.tools) for tool in self.tools):
                continue
            proposed = await self._propose(self._call_of(item.name or "", item.call_id, _parse(item.arguments)))
            # The SDK also pauses at arguments that are not JSON. Only that refusal says that no proposal is open.
            if isinstance(proposed, CountersignError) and proposed.code != "invalid_arguments":
                raise proposed
            yield item, proposed

    async def waiting_on(self, paused: Paused) -> list[str]:
        """The ids of the proposals that a result, or a state, has paused for."""
        ids = [it.id async for _, it in self._paused_calls(paused) if isinstance(it, Proposal)]
        return list(dict.fromkeys(ids))

    async def release(self, state: RunState[Any, Any]) -> None:
        """Lets the calls go on whose proposals have been decided. It approves no proposal, and no other tool.

        If you have rejected a call in the state, this withdraws its proposal.
        """
        async for item, proposed in self._paused_calls(state):
            is_rejected = (
                state._context and state._context.is_tool_approved(item.name or "", item.call_id or "") is False
            )
            if not is_rejected:
                if not _must_wait(proposed):
                    state.approve(item)
            elif isinstance(proposed, Proposal) and not await self._withdraw(proposed):
                # The model must not read that it was rejected, since it has started.
                state.approve(item)

    async def _withdraw(self, proposal: Proposal) -> bool:
        client = self._pausing.client
        if proposal.outcome == "none" and not proposal.final:
            await client._drive_async(_api.cancel(client._http, proposal.current))
        return proposal.outcome == "none"


async def start_run(
    client: Client,
    *,
    id: str,
    functions: Functions = (),
    omitted: Omitted | None = None,
    source: Source | None = None,
) -> AgentRun:
    """Makes tools for one conversation. Give the same `id` after a restart, and never to another conversation.

    `functions` are the gated functions of the actions that the agent performs. `omitted` is given the `ToolContext`,
    and returns the values of the parameters that they list in `omit`.
    """
    return AgentRun(await client._drive_async(PausingTools.fetch(client, functions, source)), id, omitted)
