import { inert } from "../../core/text.ts";

export const DIGEST_LIMIT = 8000;

/** Joins sections and a footer in at most 8 KB. Short sections stay whole, and the long ones share what is left. */
export function composeDigest(sections: string[], footer: string): string {
  const parts = sections.map((section) => inert(section).trimEnd());
  const end = clip(`${footer}\n`, DIGEST_LIMIT / 2);
  let room = DIGEST_LIMIT - Buffer.byteLength(end);
  const shortestFirst = parts.map((text, index) => ({ text, index })).sort((a, b) => a.text.length - b.text.length);
  for (const [rank, { text, index }] of shortestFirst.entries()) {
    const share = Math.floor(room / (parts.length - rank));
    const part = share < 8 ? "" : `${clip(text, share - 2)}\n\n`;
    parts[index] = part;
    room -= Buffer.byteLength(part);
  }
  return parts.join("") + end;
}

/** The start of `text`, in at most `limit` bytes. */
export function clip(text: string, limit: number): string {
  const bytes = Buffer.from(text);
  if (bytes.length <= limit) return text;
  return `${new TextDecoder().decode(bytes.subarray(0, limit - 3), { stream: true })}…`;
}
