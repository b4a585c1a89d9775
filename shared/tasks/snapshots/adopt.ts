// Release 0.1.0 gave each worktree of a bare clone a task store of its own. Each is merged into the repository's, once.
import { basename, dirname } from "node:path";
import { HandoffError } from "../../base/errors.ts";
import { OWNER_ONLY_FILE, replaceFile } from "../../base/files.ts";
import { runGit } from "../../base/git.ts";
import { MERGED_SUFFIX } from "../config.ts";
import { setHome } from "../operation/home.ts";
import { createStore, openStore } from "../store/open.ts";
import { noteActivity } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import { EXPORT_VERSION, type Incoming, incomingOf, RECORD_TABLES, takeSnapshot } from "./format.ts";
import { importTask, mergeSections } from "./merge.ts";

/** The earlier file stays where it is, with a note beside it. */
export async function adoptStore(earlierPath: string, database: string): Promise<void> {
  const worktree = dirname(dirname(earlierPath));
  const tracked = await runGit(dirname(earlierPath), ["ls-files", "--", basename(earlierPath)]);
  // Going on without these tasks would give this worktree a neighbour's.
  if (!tracked.ok)
    throw new HandoffError(`The tasks in ${earlierPath} are not merged yet. ${tracked.message}`, "git_failed");
  // What a branch ships is not the user's work.
  if (tracked.stdout !== "") return;
  const earlier = await openStore(earlierPath);
  const refs = earlier.raw<{ task_ref: string }>(
    ["tasks", ...RECORD_TABLES].map((table) => `SELECT task_ref FROM ${table}`).join(" UNION "),
  );
  const tasks: Incoming[] = [];
  for (const { task_ref } of refs) {
    const snapshot = takeSnapshot(earlier, task_ref, RECORD_TABLES);
    tasks.push(await incomingOf({ export_version: EXPORT_VERSION, task_ref, snapshot }, earlierPath, []));
  }
  const store = await createStore(database);
  store.write(() => {
    for (const incoming of tasks) {
      renameClashes(store, incoming, basename(worktree).replace(/[^\w.-]/g, "_"));
      noteActivity(store, incoming.taskRef);
      // It was that worktree's task, so a command there still finds it without its ref.
      if (incoming.task) setHome(store, incoming.taskRef, worktree);
      importTask({ store, warnings: [] }, incoming, false);
      mergeSections({ store, warnings: [] }, incoming);
    }
  });
  replaceFile(earlierPath + MERGED_SUFFIX, `These tasks are now in ${database}.\n`, OWNER_ONLY_FILE);
}

/** Two worktrees may each have made a task or a review run of one name. Both are kept. */
function renameClashes(store: Store, incoming: Incoming, suffix: string): void {
  const { task, sections } = incoming;
  const rows = [...sections.values()].flat();
  if (task) {
    const ref = freeName(store, "tasks", "task_ref", { name: task.task_ref, uid: task.uid }, suffix);
    incoming.taskRef = ref;
    for (const row of [task, ...rows]) row.task_ref = ref;
  }
  for (const run of sections.get("review_runs") ?? []) {
    if (!("subject_kind" in run)) continue;
    const was = run.review_run_id;
    const name = freeName(store, "review_runs", "review_run_id", { name: was, uid: run.uid }, suffix);
    for (const row of rows) if ("review_run_id" in row && row.review_run_id === was) row.review_run_id = name;
  }
}

/** `name`, lengthened while another row than this one has it. */
function freeName(
  store: Store,
  table: string,
  column: string,
  row: { name: string; uid: string },
  suffix: string,
): string {
  const isTaken = (name: string): boolean =>
    store.number(`SELECT count(*) FROM ${table} WHERE ${column} = ? AND uid != ?`, name, row.uid) > 0;
  let free = row.name;
  while (isTaken(free)) free = `${free}-${suffix}`;
  return free;
}
