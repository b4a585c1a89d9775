import type { Operation } from "../operations/operation.ts";

export const EXPORT_OPERATIONS: readonly Operation[] = [];
