"""A scripted model for each framework. The prompt is the script, so a model needs no state to resume in any process."""

# ruff: noqa: E402
import gc
import json
import os
import re
from typing import Any

os.environ.update(LANGSMITH_TRACING="false", LANGSMITH_TRACING_V2="false", OPENAI_AGENTS_DISABLE_TRACING="1")
# At the usual threshold, importing the frameworks spends about a second on collecting garbage.
gc.set_threshold(100_000)

from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart, ToolReturnPart, UserPromptPart
from pydantic_ai.models.function import FunctionModel

LAST_ID = "LAST_ID"
"""In a script, this stands for the id of the proposal that the model last read about."""
PROPOSAL_ID = re.compile(r'(?:roposal |"id": ?")([\w.-]{20,}\w)')

Call = tuple[str, dict[str, Any]]


def script(*turns: list[Call]) -> str:
    """The model makes each turn's calls, and then answers with a JSON list of all that its tools said."""
    return json.dumps(turns)


def _next_calls(prompt: str, read: list[str]) -> list[tuple[str, str, dict[str, Any]]]:
    ids = PROPOSAL_ID.findall(" ".join(read))
    made = 0
    for turn in json.loads(prompt.replace(LAST_ID, ids[-1]) if ids else prompt):
        if made == len(read):
            return [(f"call_{made + index}", name, args) for index, (name, args) in enumerate(turn)]
        made += len(turn)
    return []


class LangChainModel(BaseChatModel):
    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, *_, **options):
        prompt = next(it.text for it in messages if isinstance(it, HumanMessage))
        read = [it.text for it in messages if isinstance(it, ToolMessage)]
        calls = [{"id": call_id, "name": name, "args": args} for call_id, name, args in _next_calls(prompt, read)]
        message = AIMessage("" if calls else json.dumps(read), tool_calls=calls)
        return ChatResult(generations=[ChatGeneration(message=message)])


def openai_model() -> ScriptedModel:
    def respond(call):
        outputs = [it["output"] for it in call.input if it.get("type") == "function_call_output"]
        read = [it if isinstance(it, str) else "".join(part["text"] for part in it) for it in outputs]
        calls = [
            function_call(name, args, call_id=call_id)
            for call_id, name, args in _next_calls(call.input[0]["content"], read)
        ]
        return calls or [assistant_message(json.dumps(read))]

    return ScriptedModel([ModelStep.respond(respond)] * 20)


def pydantic_model() -> FunctionModel:
    def respond(messages, _):
        parts = [part for message in messages for part in message.parts]
        prompt = next(it.content for it in parts if isinstance(it, UserPromptPart))
        read = [it.model_response_str() for it in parts if isinstance(it, ToolReturnPart)]
        calls = [ToolCallPart(name, args, call_id) for call_id, name, args in _next_calls(prompt, read)]
        return ModelResponse(calls or [TextPart(json.dumps(read))])

    return FunctionModel(respond)
