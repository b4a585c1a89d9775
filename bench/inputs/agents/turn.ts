export type Call = { command: string; output: string; exitCode: number } | { path: string; text: string };

/** A prompt, the calls that the model made in parallel, and its reply. */
export interface Turn {
  prompt: string;
  /** A PNG in base64. */
  image?: string;
  thinking?: string;
  calls?: Call[];
  reply: string;
  /** The user rewound this turn. */
  undone?: boolean;
  /** Replaces the time of each of its records. */
  time?: unknown;
}

export interface Place {
  id: string;
  cwd: string;
}

export const START = Date.UTC(2026, 5, 1, 9);

/** Gives each record a time one second after the last. */
export function clock(): (turn?: Turn) => unknown {
  let seconds = 0;
  return (turn) => turn?.time ?? new Date(START + 1000 * seconds++).toISOString();
}
