// The sets of questions, each with its sessions installed in a home folder.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { sentencesOf } from "../../shared/text/sentences.ts";
import { formatNamed, sessionText } from "../inputs/agent-sessions.ts";
import { SESSION_PATHS } from "../inputs/agents/homes.ts";
import { installSessions } from "../inputs/real-home.ts";

export interface Question {
  question: string;
  id: string;
  /** Words of the message that answers it. */
  evidence: string;
}

export interface Labelled {
  questions: Question[];
  /** Each session's file, by its id. */
  files: Map<string, string>;
}

const HALVES = ["tuning", "aside"];
const PARAGRAPHS_IN_A_SESSION = 5;
const MOST_SQUAD_QUESTIONS = 1200;
const questionsSchema = z.array(z.object({ question: z.string(), session: z.string(), evidence: z.string() }));
const asked = z.object({ question: z.string(), answers: z.array(z.object({ text: z.string() })) });
const paragraphSchema = z.object({ context: z.string(), qas: z.array(asked) });
const squadSchema = z.object({ data: z.array(z.object({ paragraphs: z.array(paragraphSchema) })) });

/** `set` is a half, alone or after a file of `data/retrieval` and a colon. */
export async function installSet(data: string, set: string, home: string, workspace: string): Promise<Labelled> {
  const [half = "", file] = set.split(":").reverse();
  if (!HALVES.includes(half)) throw new Error(`${set} names no half. End it in ${HALVES.join(" or ")}.`);
  return file
    ? fromSquad(join(data, "retrieval", file), HALVES.indexOf(half), home, workspace)
    : aboutRealSessions(data, half, home, workspace);
}

async function aboutRealSessions(data: string, half: string, home: string, workspace: string): Promise<Labelled> {
  const installed = await installSessions(data, home, workspace);
  const labels = questionsSchema.parse(JSON.parse(readFileSync(join(import.meta.dirname, `${half}.json`), "utf8")));
  return {
    files: new Map(installed.map(({ id, text }) => [id, text])),
    questions: labels.map(({ session, ...label }) => {
      const id = installed.find(({ name }) => name === session)?.id;
      if (!id) throw new Error(`${data} has no session ${session}.`);
      return { ...label, id };
    }),
  };
}

/**
 * The paragraphs are dealt out like cards, so that a session has several subjects and a subject comes up in several
 * sessions. A sentence is a message. A half is the questions about every other article.
 */
function fromSquad(path: string, half: number, home: string, cwd: string): Labelled {
  const paragraphs = squadSchema
    .parse(JSON.parse(readFileSync(path, "utf8")))
    .data.flatMap((article, number) => article.paragraphs.map((each) => ({ ...each, isAsked: number % 2 === half })));
  const sessions = Math.ceil(paragraphs.length / PARAGRAPHS_IN_A_SESSION);
  const files = new Map<string, string>();
  const questions: Question[] = [];
  for (let number = 0; number < sessions; number++) {
    const id = `${String(number).padStart(8, "0")}-1111-7222-8333-444455556666`;
    const own = paragraphs.filter((_, at) => at % sessions === number);
    const sentences = own.flatMap(({ context }) => sentencesOf(context));
    const turns = sentences.flatMap((prompt, at) => (at % 2 === 0 ? { prompt, reply: sentences[at + 1] ?? "" } : []));
    const file = join(home, SESSION_PATHS.Pi?.({ id, cwd }) ?? "");
    const text = sessionText(formatNamed("Pi"), turns, { id, cwd });
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
    files.set(id, text);
    for (const { question, answers } of own.flatMap(({ qas, isAsked }) => (isAsked ? qas : [])))
      questions.push({ question, id, evidence: answers[0]?.text ?? "" });
  }
  const step = Math.ceil(questions.length / MOST_SQUAD_QUESTIONS);
  return { files, questions: questions.filter((_, at) => at % step === 0) };
}
