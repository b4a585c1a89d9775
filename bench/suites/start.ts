import { CLI, compare, emptyNode, node, type Row } from "../harness.ts";

export default async function* start(): AsyncIterable<Row> {
  yield compare(
    "`handoff --help`, against `node -e 0`",
    { ours: () => node([CLI, "--help"]), baseline: emptyNode },
    { target: 2 },
  );
}
