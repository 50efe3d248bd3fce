export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** Applies replacements that do not overlap. */
export function splice(source: string, splices: Splice[]): string {
  const parts: string[] = [];
  let at = 0;
  for (const { start, end, text } of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    parts.push(source.slice(at, start), text);
    at = Math.max(at, end);
  }
  return parts.join("") + source.slice(at);
}
