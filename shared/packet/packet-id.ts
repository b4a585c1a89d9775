/** Without vowels and look-alikes, so that an id spells nothing and survives being retyped. */
const LETTERS = "bcdfghjkmnpqrstvwxz";
const CHARACTERS = `${LETTERS}23456789`;
const LENGTH = 8;

/** An id names a packet and guards nothing, so it need not wait for the crypto module to load. */
export function newPacketId(): string {
  const pick = (from: string): string => from.charAt(Math.floor(Math.random() * from.length));
  return pick(LETTERS) + Array.from({ length: LENGTH - 1 }, () => pick(CHARACTERS)).join("");
}
