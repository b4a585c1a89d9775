import { type FieldSchema, fieldHelp, flagOf, itemOf } from "../../shared/operations/field-help.ts";
import { inputJsonSchema, isReadOnly, type Operation } from "../../shared/operations/operation.ts";
import { loadToolGroups, TOOL_GROUPS } from "../mcp/tool-groups.ts";

const COMMAND_OF: Record<string, string> = { memory: "handoff memory", tasks: "handoff task" };

const INTRODUCTION = `# Reference

Every operation, by the group that \`--tools\` names. \`npm run reference\` writes this page from their declarations.

A task operation is an MCP tool, a command and a library function. The function has the tool's name in camel case, and a
field's flag is its name in kebab case unless another is shown. See [tasks](tasks.md) for the rules, and [MCP](mcp.md)
for the server.`;

/** The text of docs/reference.md. */
export async function referencePage(): Promise<string> {
  const parts = [INTRODUCTION];
  for (const group of Object.keys(TOOL_GROUPS)) {
    parts.push(`## ${group}`, ...(await loadToolGroups(group)).flatMap((operation) => entry(operation, group)));
  }
  return `${parts.join("\n\n")}\n`;
}

function entry(operation: Operation, group: string): string[] {
  const { properties = {}, required = [] } = inputJsonSchema(operation);
  const { cli } = operation;
  const command = cli &&
    COMMAND_OF[group] && [COMMAND_OF[group], cli.name, ...(cli.positionals ?? []).map((field) => field.toUpperCase())];
  const effect = isReadOnly(operation) ? "Only reads." : operation.destructive ? "Writes, and can delete." : "Writes.";
  const rows = Object.entries(properties).flatMap(([field, schema]) => {
    if (typeof schema !== "object") return [];
    const flags = [cli?.flags?.[field] && flagOf(operation, field), cli?.fileFlags?.[field]].flatMap((flag) =>
      flag ? [`\`--${flag}\``] : [],
    );
    const help = fieldHelp(operation, field, schema, required.includes(field));
    return [`| ${[`\`${field}\``, ...flags].join(", ")} | ${typeOf(schema)} | ${escaped(help)} |`];
  });
  return [
    `### ${operation.name}`,
    `${escaped(operation.description)} ${effect}${command ? ` Command: \`${command.join(" ")}\`.` : ""}`,
    ...(rows.length > 0 ? [["| Field | Type | Meaning |", "| --- | --- | --- |", ...rows].join("\n")] : []),
  ];
}

function typeOf(schema: FieldSchema): string {
  const item = itemOf(schema);
  return item ? `${typeOf(item)} list` : String(schema.type ?? "any");
}

function escaped(text: string): string {
  return text.replace(/[|<*[]/g, "\\$&");
}
