import type { Operation } from "../operations/operation.ts";

export const PACKET_OPERATIONS: readonly Operation[] = [];
