/** A code block that the text cannot close. */
export function fenced(text: string, language = ""): string {
  const fence = "`".repeat(Math.max(3, longestBacktickRun(text) + 1));
  return `${fence}${language}\n${text}\n${fence}`;
}

/** A code span that the text cannot close. */
export function code(text: string): string {
  const line = text.replace(/[\r\n]+/g, " ");
  const ticks = "`".repeat(longestBacktickRun(line) + 1);
  const pad = ticks.length > 1 ? " " : "";
  return `${ticks}${pad}${line}${pad}${ticks}`;
}

function longestBacktickRun(text: string): number {
  let longest = 0;
  for (let start = text.indexOf("`"); start !== -1; ) {
    let end = start + 1;
    while (text[end] === "`") end++;
    longest = Math.max(longest, end - start);
    start = text.indexOf("`", end);
  }
  return longest;
}
