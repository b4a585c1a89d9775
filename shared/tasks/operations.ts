import type { Operation } from "../operations/operation.ts";

export const TASK_OPERATIONS: readonly Operation[] = [];
