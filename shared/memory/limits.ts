export const MEMORY_KINDS = ["lesson", "rule", "convention", "gotcha"] as const;
export type MemoryKind = (typeof MEMORY_KINDS)[number];

export const TEXT_LIMIT = 8000;
/** How many tags, scopes, absorbed ids or file paths one call may give. */
export const LIST_LIMIT = 100;
/** The length of one tag, scope or path. */
export const LABEL_LIMIT = 1000;
export const STORE_LIMIT = 20_000;
/** A memory file or a settings file. It is far above `TEXT_LIMIT`, because handoff-mcp set no limit. */
export const FILE_BYTES_LIMIT = 1_000_000;
/** A longer query is searched by its two ends. */
export const QUERY_LIMIT = 8000;
/** Claude Code moves a hook's context to a file above 10,000 characters. */
export const NOTES_LIMIT = 6000;
export const NOTE_LIMIT = 2000;
