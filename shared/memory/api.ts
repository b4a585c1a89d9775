import { libraryFunction } from "../operations/library.ts";
import {
  cleanupOperation,
  deleteOperation,
  listOperation,
  queryOperation,
  saveOperation,
  suggestOperation,
  trustOperation,
  updateConfigOperation,
} from "./operations.ts";

export type { CleanupResult } from "./cleanup.ts";
export type { MemoryKind } from "./limits.ts";
export type { MemoryList } from "./list.ts";
export type { QueryResult } from "./query.ts";
export type { Memory } from "./record.ts";
export type { DeleteResult } from "./remove.ts";
export type { SaveResult } from "./save.ts";
export type { MemorySettings } from "./settings.ts";
export type { Suggestions } from "./suggest.ts";

export const saveMemory = libraryFunction(saveOperation);
export const queryMemory = libraryFunction(queryOperation);
export const deleteMemory = libraryFunction(deleteOperation);
export const cleanupMemory = libraryFunction(cleanupOperation);
export const updateMemoryConfig = libraryFunction(updateConfigOperation);
export const listMemories = libraryFunction(listOperation);
export const suggestMemories = libraryFunction(suggestOperation);
export const trustMemories = libraryFunction(trustOperation);
