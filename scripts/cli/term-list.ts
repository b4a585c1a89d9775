/** Parses a flag that takes a list with commas, and that may be given more than once. */
export function termList(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(/[,，、]/).map((term) => term.trim())].filter(Boolean);
}
