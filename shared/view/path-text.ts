import { type Children, h } from "./tree.ts";

/** A path whose name stands out, and which wraps between its folders. */
export function pathText(path: string): Children {
  const steps = path.split(/(?<=\/)/);
  const name = steps.pop();
  const folders = steps.map((step) => [step, h("wbr")]);
  return [h("span.folders", folders), name];
}
