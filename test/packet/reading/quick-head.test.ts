import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { isPacketHead } from "../../../shared/packet/reading/quick-head.ts";
import { packetHeadSchema } from "../../../shared/schema/packet.ts";
import { ROOT } from "../../support/cli.ts";
import { packetIn } from "../../support/receiving.ts";

const { messages: _, ...STORED } = JSON.parse(
  readFileSync(join(ROOT, "fixtures/stored/packet-v3/handoff.json"), "utf8"),
);

const placesIn = (holder) =>
  Object.entries(holder).flatMap(([key, value]) => [
    [holder, key],
    ...(value && typeof value === "object" ? placesIn(value) : []),
  ]);

test("a head that we have just written passes the quick check", async () => {
  const { messages: _, ...head } = (await packetIn()).packet;
  expect([isPacketHead(head), isPacketHead(STORED)]).toEqual([true, true]);
});

test("the quick check passes exactly the heads that the schema leaves unchanged", () => {
  const value = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom(undefined, 0, -1, 1.5, "x".repeat(8001), true));
  fc.assert(
    fc.property(fc.nat(), fc.boolean(), value, (position, addKey, replacement) => {
      const changed = structuredClone(STORED);
      const places = placesIn(changed);
      const [holder, key] = places[position % places.length];
      holder[addKey ? "extra" : key] = replacement;
      const head = JSON.parse(JSON.stringify(changed));
      const { data } = packetHeadSchema.safeParse(head);
      expect(isPacketHead(head)).toBe(isDeepStrictEqual(data, head));
    }),
    { seed: 3, numRuns: 1500 },
  );
});
