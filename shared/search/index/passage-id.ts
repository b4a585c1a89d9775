// A passage's row id holds all that ranking asks about it, so ranking reads nothing but FTS5's lists of ids.
// From the top: its source, its place in that source, and its traits: voice, role, whether it failed, and its size.
import { ROLES, type Role } from "../../schema/session.ts";
import { type Passage, VOICES, type Voice } from "../source.ts";

const VOICE_NAMES = Object.keys(VOICES).filter((name): name is Voice => name in VOICES);
/** A length is kept as the nearest of these. */
const SIZES = [25, 50, 80, 130, 200, 330, 550, 900];
const SHIFT = { voice: 7, role: 4, failed: 3 };
const THREE_BITS = 7;

const TRAIT_BITS = 10;
const TRAIT_VALUES = 2 ** TRAIT_BITS;
export const TRAIT_MASK = TRAIT_VALUES - 1;
/** Some 800 MB of text. */
export const MOST_PASSAGES = 2 ** 20;
const IDS_OF_A_SOURCE = MOST_PASSAGES * TRAIT_VALUES;

export interface Traits {
  voice: Voice | undefined;
  role: Role | undefined;
  failed: boolean;
  length: number;
}

/** By the last bits of an id. */
export const TRAITS: readonly Traits[] = Array.from({ length: TRAIT_VALUES }, (_, bits) => traitsOf(bits));

export function passageId(source: number, place: number, { voice, role, failed, text }: Passage): number {
  const size = SIZES.findIndex((length, at) => text.length ** 2 < length * (SIZES[at + 1] ?? Number.POSITIVE_INFINITY));
  const traits =
    (VOICE_NAMES.indexOf(voice) << SHIFT.voice) |
    (ROLES.indexOf(role) << SHIFT.role) |
    (Number(failed) << SHIFT.failed) |
    size;
  return firstId(source, place) + traits;
}

/** No passage at this place or later has a lower id. */
export function firstId(source: number, place = 0): number {
  return source * IDS_OF_A_SOURCE + place * TRAIT_VALUES;
}

export function sourceOf(id: number): number {
  return Math.floor(id / IDS_OF_A_SOURCE);
}

export function placeOf(id: number): number {
  return (id & (IDS_OF_A_SOURCE - 1)) >> TRAIT_BITS;
}

export function traitsOf(id: number): Traits {
  const bits = id % TRAIT_VALUES;
  return {
    voice: VOICE_NAMES[bits >> SHIFT.voice],
    role: ROLES[(bits >> SHIFT.role) & THREE_BITS],
    failed: ((bits >> SHIFT.failed) & 1) === 1,
    length: SIZES[bits & THREE_BITS] ?? 0,
  };
}
