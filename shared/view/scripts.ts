// Some agents call their tools from a script. This finds the commands and patches that one spells out. Nothing is run.
import { parseJson, stringOf } from "../schema/json.ts";
import { callText } from "../schema/tool-text.ts";
import { filesOf } from "./call-text.ts";
import type { PageMessage } from "./page-data.ts";

const CALLS_TOOLS = /\bawait (?:tools\.\w+|Promise\.all\w*)\(/;
/** Its source is its only argument. */
const SCRIPT_START = /^\S+\n(?:code:\s|(?!\w+:\s))/;
/** One that never ends matches too, so that no text is scanned twice. */
const STRING = /"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|`(?:[^`\\]|\\[\s\S])*`?/g;
const KEY_BEFORE = /\b(cmd|command|workdir)["']?: ?$/;
const LONGEST_KEY = '"command": '.length;
const ENDS_VALUE = /^\s*[,}]/;
const LONGEST_INDENT = 40;

interface Script {
  call: PageMessage;
  source: string;
  commands: string[];
  folders: Set<string>;
  patches: string[];
}

/** Words each script as the call that it makes. A call that was also recorded by itself is shown there, and only there. */
export function withScriptsRead(messages: PageMessage[]): PageMessage[] {
  const scripts: Script[] = [];
  for (const message of messages) {
    if (message.kind !== "tool-call" || message.cut) continue;
    const script = scriptOf(message);
    const latest = scripts.at(-1);
    if (script) scripts.push(script);
    else if (latest) takeOver(message, latest);
  }
  for (const { call, source, commands, folders, patches } of scripts) {
    const name = call.tool?.name ?? "";
    const [workdir] = folders;
    if (patches.length > 0) Object.assign(call, { script: source, content: callText(name, patches.join("\n")) });
    else if (commands.length > 0 && folders.size <= 1) {
      const content = callText(name, { ...(workdir && { workdir }), cmd: commands.join("\n") });
      Object.assign(call, { script: source, content });
    }
  }
  return messages;
}

function scriptOf(call: PageMessage): Script | null {
  const start = SCRIPT_START.exec(call.content);
  if (!start || !CALLS_TOOLS.test(call.content) || /^\S+\n\*\*\* Begin Patch/.test(call.content)) return null;
  const source = call.content.slice(start[0].length).trim();
  const script: Script = { call, source, commands: [], folders: new Set(), patches: [] };
  for (const { 0: quoted, index } of source.matchAll(STRING)) {
    const text = valueOfString(quoted);
    const end = index + quoted.length;
    const isWhole = ENDS_VALUE.test(source.slice(end, end + LONGEST_INDENT));
    const key = isWhole && KEY_BEFORE.exec(source.slice(Math.max(0, index - LONGEST_KEY), index))?.[1];
    if (!text) continue;
    if (key === "workdir") script.folders.add(text);
    else if (key) script.commands.push(text);
    else if (/^\*\*\* Begin Patch\n[\s\S]*\n\*\*\* End Patch$/.test(text.trim())) script.patches.push(text.trim());
  }
  return script;
}

/** Null where a part of it is computed. */
function valueOfString(quoted: string): string | null {
  if (!quoted.endsWith(quoted.charAt(0))) return null;
  if (quoted.startsWith("`") && /(?<!\\)\$\{/.test(quoted)) return null;
  const json = quoted
    .slice(1, -1)
    .replace(/\\(['`$])|\\[\s\S]|(["\n\r\t])/g, (found, needless, bare) =>
      bare ? JSON.stringify(bare).slice(1, -1) : (needless ?? found),
    );
  return stringOf(parseJson(`"${json}"`));
}

/** The record of a patch that a script applied has its outcome, and the script's text of it is shown there. */
function takeOver(call: PageMessage, script: Script): void {
  script.commands = script.commands.filter((cmd) => call.content !== callText(call.tool?.name ?? "", { cmd }));
  if (call.tool?.name !== "apply_patch") return;
  const namesIn = (content: string): string =>
    [...new Set(filesOf({ content }).map(({ path }) => path))]
      .map((path) => path.split(/[\\/]/).at(-1))
      .sort()
      .join("/");
  const position = script.patches.findIndex((patch) => namesIn(patch) === namesIn(call.content));
  if (position >= 0) call.content = callText(call.tool?.name ?? "", script.patches.splice(position, 1)[0]);
}
