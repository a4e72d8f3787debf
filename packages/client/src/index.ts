export * from './claims/check.ts';
export * from './claims/score.ts';
export { Countersign, type PlanOptions, type ProposeOptions, type WaitOptions } from './client.ts';
export { CountersignError, NotRunError } from './error.ts';
export { gate, type Gated, type GateOptions } from './gate.ts';
export { currentStart } from './perform.ts';
export {
  fromStep,
  type Plan,
  type PlanOutcome,
  type PlanStep,
  type StepState,
  type StepValue,
} from './plans.ts';
export { startRun, type Run, type RunOptions, type RunTool, type ToolCall } from './run.ts';
export type { StartOptions } from './start.ts';
export { AGAIN_TOOL, PLAN_TOOL, WAIT_TOOL, type ToolResult } from './tool-result.ts';
export type { ClientOptions } from './transport.ts';
export type * from './types.ts';
