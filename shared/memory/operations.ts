import type { Operation } from "../operations/operation.ts";

export const MEMORY_OPERATIONS: readonly Operation[] = [];
