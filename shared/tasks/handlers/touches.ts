import type { Call } from "../call/call.ts";
import { repositoryPath } from "../call/paths.ts";
import { resolveRef } from "../call/select-task.ts";
import { type Page, page } from "../call/shape.ts";
import { write } from "../call/write.ts";
import type { Input } from "../declarations/fields.ts";
import type { touchesInput, touchInput } from "../declarations/records.ts";
import type { Outcome } from "../envelope.ts";
import { insert } from "../store/records.ts";
import type { Row } from "../store/rows.ts";

type Touch = Row<"touched_files">;

export function recordTouch(call: Call, input: Input<typeof touchInput>): Promise<Outcome<{ touch: Touch }>> {
  const { session, change_kind, task_ref } = input;
  const file_path = repositoryPath(input.file_path);
  const actor = { ...input.actor, commit_sha: input.commit_sha ?? input.actor?.commit_sha };
  return write(call, { task_ref, actor }, (store, by) => {
    const touch = insert(store, "touched_files", { ...by, session, file_path, change_kind });
    return { data: { touch }, entity: "touched_file", operation: "insert", ids: [touch.id] };
  });
}

export function listTouches(call: Call, input: Input<typeof touchesInput>): Outcome<Page & { touches: Touch[] }> {
  const task_ref = resolveRef(call, input.task_ref);
  const [counts, touches] = page(call.store, "touched_files", {
    match: { task_ref },
    limit: input.limit,
    offset: input.offset,
  });
  return { taskRef: task_ref, data: { ...counts, touches } };
}
