// The state of one rollout while it is read.
import type { CutOff } from "../../schema/session.ts";
import type { EventBody } from "../reading/events.ts";
import type { EventHandle, SessionSink } from "../reading/reader.ts";
import type { Calls } from "./calls.ts";
import type { Folders } from "./tools.ts";

/** The two views of a message are matched by this many characters other than spaces, from its opening. */
const KEY_LENGTH = 60;
const OPENING_LENGTH = 1000;

/** What the readers of response items and of events share while one rollout is read. */
export interface Thread {
  sink: SessionSink;
  folders: Folders;
  calls: Calls;
  turns: Turns;
  cutOff: CutOff | null;
  /** Its last words in this turn were a remark on the way, and no answer. */
  isMidTurn?: boolean;
  /** When its spent allowance comes back, by the last count of tokens. */
  fullUntil?: number | undefined;
  /** The objective that was last set with `/goal`. */
  goal: string | null;
  /** Stamps events with the time and id of the record being read. */
  emit(bodies: EventBody[], sourceRole: string): EventHandle[];
  /** Notes the folder that the turn runs in. */
  enter(folder: unknown): void;
  /** Reads the calls of the subagent with this thread id. */
  adopt(id: unknown): void;
  /** Hands a subagent's report the calls that subagents have made so far. */
  report(event: EventBody): void;
}

export type View = "model" | "interface";

interface Slot {
  events: EventHandle[];
  isPrompt: boolean;
}

export interface Turns {
  add(events: EventHandle[]): void;
  /** Calls `emit` unless the other view has this message already. The model's view is the fuller one, and wins. */
  addOnce(role: "prompt" | "reply", view: View, text: string, emit: () => EventHandle[]): void;
  /** Undoes the last `count` prompts and all that followed them. */
  rollBack(count: number): void;
  history(): { active: EventHandle[]; rewound: EventHandle[] };
}

/** Each prompt and reply is logged in both views, in either order, or only in one. */
export function trackTurns(): Turns {
  const slots: Slot[] = [];
  const undone: Slot[] = [];
  const unmatched = new Map<string, { slot: Slot; length: number }[]>();
  return {
    add(events) {
      if (events.length > 0) slots.push({ events, isPrompt: false });
    },
    addOnce(role, view, text, emit) {
      const words = text.trimStart().slice(0, OPENING_LENGTH).replace(/\s+/g, "").slice(0, KEY_LENGTH);
      const twinKey = `${role} ${view === "model" ? "interface" : "model"} ${words}`;
      const twins = unmatched.get(twinKey);
      const twin = twins?.pop();
      if (twins?.length === 0) unmatched.delete(twinKey);
      if (twin) {
        if (view === "model" && (role === "prompt" || twin.length !== text.length)) twin.slot.events = emit();
        return;
      }
      const slot = { events: emit(), isPrompt: role === "prompt" };
      slots.push(slot);
      const key = `${role} ${view} ${words}`;
      const waiting = unmatched.get(key) ?? [];
      waiting.push({ slot, length: text.length });
      unmatched.set(key, waiting);
    },
    rollBack(count) {
      let start = slots.length;
      for (let at = start - 1, left = count; at >= 0 && left > 0; at--) {
        if (!slots[at]?.isPrompt) continue;
        start = at;
        left--;
      }
      for (const slot of slots.splice(start)) undone.push(slot);
      unmatched.clear();
    },
    history: () => ({
      active: slots.flatMap((slot) => slot.events),
      rewound: undone.flatMap((slot) => slot.events),
    }),
  };
}
