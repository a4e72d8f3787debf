"""Propose actions to Countersign, and make functions wait for its approval."""

from ._client import AsyncCountersign, Client, Countersign
from ._errors import AlreadyDone, CountersignError, NotRun, OutcomeUnknown, Refused, StillWaiting
from ._gate import Gate, gate_of, gated, using
from ._perform import Attempt, current_start
from ._plan_words import PLAN_TOOL, result_of_plan
from ._plans import Plan, PlanOutcome, PlanStep, StepState, StepValue, from_step
from ._run import AsyncRun, Run, Tool, repeats_of, start_async_run, start_run
from ._tool_result import AGAIN_TOOL, WAIT_TOOL, ToolResult, result_of, result_of_failure
from ._types import Action, ConfirmationLink, Handoff, Outcome, Proposal, Repeats, Source, Started
from ._values import LongInt

__all__ = [
    "AGAIN_TOOL",
    "PLAN_TOOL",
    "WAIT_TOOL",
    "Action",
    "AlreadyDone",
    "AsyncCountersign",
    "AsyncRun",
    "Attempt",
    "Client",
    "ConfirmationLink",
    "Countersign",
    "CountersignError",
    "Gate",
    "Handoff",
    "LongInt",
    "NotRun",
    "Outcome",
    "OutcomeUnknown",
    "Plan",
    "PlanOutcome",
    "PlanStep",
    "Proposal",
    "Refused",
    "Repeats",
    "Run",
    "Source",
    "Started",
    "StepState",
    "StepValue",
    "StillWaiting",
    "Tool",
    "ToolResult",
    "current_start",
    "from_step",
    "gate_of",
    "gated",
    "repeats_of",
    "result_of",
    "result_of_failure",
    "result_of_plan",
    "start_async_run",
    "start_run",
    "using",
]
