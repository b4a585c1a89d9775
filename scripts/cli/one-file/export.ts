import "unbash";
import "../commands/export.ts";

export { runProgram } from "../program.ts";
