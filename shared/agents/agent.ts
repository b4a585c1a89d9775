// All that we know of one agent. A definition is loaded by every command, so it imports its heavy parts on demand.
import type { JsonObject } from "../schema/json.ts";
import type { PrepareBareCall } from "./bare-call-plan.ts";
import type { OpenReader } from "./reading/reader.ts";
import type { OpenWatch } from "./watch/watch.ts";

export interface Agent<Name extends string = string> extends SessionFormat {
  /** As users type it after `--from` and `--in`. They may also type its label, or its name in packets. */
  name: Name;
  /** As its makers write it. */
  label: string;
  sessions: SessionPlace;
  /** The variables that move its sessions or settings. `setup` has agents pass these on to our server. */
  placeVariables: readonly string[];
  caller: CallerVariables;
  launch: Launch;
  /** How its model is asked for a briefing. Left out for an agent whose tools cannot be turned off. */
  loadBareCall?(): Promise<PrepareBareCall>;
  /** Without it, `run` knows the agent's session only by the first prompt that it gave. */
  loadWatch?(): Promise<OpenWatch>;
  /** Left out for an agent that `setup` does not wire. */
  wiring?(): Wiring;
}

export interface SessionFormat {
  /** The value of `--from`. */
  name: string;
  /** The `source.agent` of its packets, unless the reader gives one. */
  packetName: string;
  /** Whether this record shows that the file is in this format. It is asked about the first records, in order. */
  recognises(record: JsonObject): boolean;
  /** Its records also pass the test of a format that it grew out of, so it is asked first. */
  imitates?: boolean;
  loadReader(): Promise<OpenReader>;
  /** For a fork whose files cannot always be told from the original's: where it is named, it takes those too. */
  forkOf?: SessionFormat;
  /** Where it keeps notes of its own, such as `.claude/plans`. A change there is no change to the project. */
  scratchFolders?: readonly string[];
}

/** An agent keeps either a file for each session, or all of them in a store. */
export type SessionPlace = { files(search: SessionSearch): SessionFile[] | Promise<SessionFile[]> } | StorePlace;

export interface StorePlace {
  loadStore(): Promise<SessionStore>;
  /** What to do with a store that lies elsewhere, so that it is found. */
  toFindStore: string;
}

/** What a search wants, so that an agent can pass over the rest before it reads much. */
export interface SessionSearch {
  /** The workspace first, and then the other worktrees of its repository. */
  worktrees: readonly string[];
  /** The start of an id, or empty. */
  id: string;
  inFolder(cwd: string): boolean;
  /** Takes a store that could not be read. */
  warn(problem: string): void;
}

/** A file that may be a session. It is then read as far as its first prompt. */
export interface SessionFile {
  file: string;
  /** Where the file's place tells these better than its first records do. */
  id?: string;
  cwd?: string | undefined;
  /** In place of `cwd`, where that takes reading a file which the agent writes along with this one. */
  notedFolder?(): string | undefined;
  /** From the agent's own index, which also gave the id. The file is then not read. `time` is in milliseconds. */
  indexed?: { prompt: string; time: number };
  /** Marks the start of a subagent's file, which is not listed. */
  subagent?: RegExp;
  /** For a folder that two agents share: whether a file that starts so is this one's. */
  isOwn?(opening: string): boolean;
  /** For a JSON document with no `timestamp` fields: a global match for each message's time, in milliseconds. */
  timeField?: RegExp;
  /** For an agent whose sessions can move: the folders that this one belongs to, of which the first wanted one is shown. */
  folders?(file: string, first: string, ending: Buffer): string[];
  /** For a file that may only point to the start of its history: its records, with that start put in. */
  withInherited?(records: Iterable<JsonObject>): Iterable<JsonObject>;
}

export interface SessionStore {
  /** Each `file` that `list` can give. While these stay as they are, a search of the history skips `list`. */
  paths?(search: SessionSearch): string[];
  list(search: SessionSearch): Promise<StoredSession[]>;
  /** What the agent's reader takes. */
  records(session: StoredSession): Promise<JsonObject[]>;
}

export interface StoredSession {
  id: string;
  /** Its file, or the store that holds it. */
  file: string;
  /** The folder that it ran in, where that is known. */
  cwd: string | null;
  /** When the last prompt, reply or result came, in ISO 8601. */
  modified: string;
  bytes: number;
  /** The start of the first thing that the user typed. */
  prompt: string;
}

/** The variables that the agent gives to the commands which it runs. */
export interface CallerVariables {
  /** Holds the id of its session. */
  sessionId?: string;
  /** These only show that it is the caller. */
  others?: readonly string[];
}

export interface Launch {
  program: string;
  /** The command that installs it. */
  install: string;
  /** The flag before a first prompt. Without one, the prompt is a bare argument. */
  promptFlag?: string;
  /** Its interface takes no first prompt, so the user is given a line to paste, unless they name a `subcommand`. */
  opensEmpty?: boolean;
  /** Matches a first argument of the user's, such as `exec`, after which the prompt is the last, bare argument. */
  subcommand?: RegExp;
  /** How it does one task and ends: the word that goes before the user's arguments, and the flag before the task. */
  unattended: { subcommand?: string; promptFlag?: string };
  /**
   * What it acts on in a typed prompt, such as `@path`. Each expression is global, and matches the empty place where a
   * backslash stops that. test/real/prompts-stay-text.test.ts tries them on the real program.
   */
  expansions: readonly RegExp[];
}

/** Where `setup` puts our parts, in the user's own settings. */
export interface Wiring {
  /** The agent counts as installed when this folder exists, or its program is on PATH. */
  configFolder: string;
  /** It is set up even where it does not seem to be installed. */
  always?: boolean;
  /** An agent with hooks or a plugin also has a line in hooking/dialects.ts. */
  hooks?: HookWiring;
  plugin?: PluginWiring;
  server?: ServerWiring;
  skillsFolder?: string;
}

/** A JSON file that lists groups of command hooks under `hooks.EVENT`. */
export interface HookWiring {
  file: string;
  format: "json" | "jsonc";
  /** Then the file is removed with its last hook. */
  holdsOnlyHooks?: boolean;
  /** The field that it shows while a hook runs. By default, `statusMessage`. */
  nameField?: string;
  timeoutInMs?: boolean;
  /** Others run a hook in cmd or PowerShell there. */
  gitBashOnWindows?: boolean;
  /** What the user must do before new hooks run. */
  nextStep?: string;
  events: Readonly<Record<string, HookEvent>>;
}

export interface HookEvent {
  matcher?: string;
  timeoutSeconds: number;
  /** Further fields of its entry. */
  fields?: JsonObject;
}

/** A script of ours that the agent loads, and that calls the hook. Paths start at `folder`. */
export interface PluginWiring {
  folder: string;
  scriptFile: string;
  script(call: HookCall): string;
  /** JSON files. */
  otherFiles?: Readonly<Record<string, JsonObject>>;
  /** Texts that are written only where the user has no such file. */
  defaultFiles?: Readonly<Record<string, string>>;
}

export interface HookCall {
  /** The program and its arguments. */
  command: string[];
  /** Variables to add. */
  env: Record<string, string>;
}

/** A table of MCP servers. By default an entry has the fields `command`, `args` and `env`. */
export interface ServerWiring {
  file: string;
  format: "json" | "jsonc" | "toml";
  /** The key of the table. */
  key: string;
  /** Fields that each entry must have besides. */
  fixedFields?: JsonObject;
  /** `command` is a list of the program and its arguments, and there is no `args`. */
  commandIsList?: boolean;
  /** Its name for `env`. */
  environmentField?: string;
  /** For an agent that gives a server only the variables which this field names. */
  passedVariablesField?: string;
}
