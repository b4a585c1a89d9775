import { type Children, h, type Tag } from "./tree.ts";

const LONG_TEXT = { lines: 18, characters: 1500 };

/** Only a long box scrolls, and the keyboard has to reach one that does. */
export function scrollsIf(isLong: boolean): Record<string, string> {
  return isLong ? { "data-scrolls": "", tabindex: "0" } : {};
}

export function textBox(text: string): Tag {
  return h("pre", scrollsIf(text.length > LONG_TEXT.characters || text.split("\n").length > LONG_TEXT.lines), text);
}

/** A path whose name stands out, and which wraps between its folders. */
export function pathText(path: string): Children {
  const steps = path.split(/(?<=\/)/);
  const name = steps.pop();
  const folders = steps.map((step) => [step, h("wbr")]);
  return [h("span.folders", folders), name];
}
