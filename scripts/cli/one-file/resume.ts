import "../commands/resume.ts";

export { runProgram } from "../program.ts";
