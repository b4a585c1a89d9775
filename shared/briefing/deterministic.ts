import { BRIEFING_LIMIT } from "../schema/limits.ts";
import { filesBlock } from "./files.ts";
import { commitsBlock } from "./git.ts";
import { goalBlock, rulesBlock } from "./goal.ts";
import { correctionsBlock, historyBlock } from "./history.ts";
import { layOut } from "./layout.ts";
import type { BriefingMaterial } from "./material.ts";
import { nextStepsBlocks } from "./next-steps.ts";
import { caveatsBlock, reasonsBlock, summaryBlock } from "./notes.ts";
import { obstaclesBlock } from "./obstacles.ts";
import { planBlock } from "./plan.ts";
import { statusBlock, taskBlock } from "./status.ts";
import { storyOf } from "./story.ts";
import { failuresBlock, validationBlock } from "./validation.ts";

/** The briefing without a model. Code states the facts; all else is quoted, and says whose words it is. */
export function deterministicBriefing(material: BriefingMaterial): string {
  const story = storyOf(material);
  // A statement goes to the first block that takes it, so these are built in the order of their claims.
  const goal = [goalBlock(story), rulesBlock(story)];
  const caveats = caveatsBlock(story);
  const status = [statusBlock(story), taskBlock(story)];
  const evidence = [correctionsBlock(story), reasonsBlock(story), obstaclesBlock(story)];
  const work = [summaryBlock(story), historyBlock(story), planBlock(story), commitsBlock(story), filesBlock(story)];
  const rest = [validationBlock(story), failuresBlock(story), caveats, ...nextStepsBlocks(story)];
  return layOut([...goal, ...status, ...work, ...evidence, ...rest], BRIEFING_LIMIT);
}
