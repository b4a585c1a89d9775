import "../commands/show.ts";

export { runProgram } from "../program.ts";
