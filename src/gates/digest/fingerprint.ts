import { createHash } from "node:crypto";

const NOISE: RegExp[] = [
  /\b\d{4}[-/]\d\d[-/]\d\d[T _]\d\d[:_]\d\d[:_]\d\d(?:[.,_]\d+)?(?:Z|[+-]\d\d:?\d\d)?/g,
  /\b\d\d?:\d\d:\d\d(?:[.,]\d+)?\b/g,
  /\b1[7-9]\d{8}(?:\d{3})?\b/g,
  /\b(?:\d{1,4}[hm] ?){0,2}\d{1,12}(?:\.\d{1,12})? ?(?:[nµμum]?s|secs?|seconds?|milliseconds?)\b/g,
  /\b(?:duration(?:_ms)?|elapsed|time)"?[:= ] ?"?[\d.e-]+/gi,
  /(?:\/private)?(?:\/tmp|\/var\/tmp|\/var\/folders\/[^/\s]+\/[^/\s]+\/T)\/(?:pytest-of-[^/\s]+\/)?[^/\s:'"]+/g,
  /\\Temp\\[^\\\s:'"]+/g,
  /\b(?:pid|process|goroutine|port|seed)\b['":= ]{1,3}\d+/gi,
  /\(node:\d+\)|\[gw\d+\]|(?<=' )\(\d+\)(?= panicked)|==\d+==/g,
  /(?<=localhost|\b\d{1,3}(?:\.\d{1,3}){3}|\]|::1?):\d{2,5}\b/g,
  /\b0x[0-9a-f]{9,16}\b|\+0x[0-9a-f]+/gi,
];

/** Text without what changes from one run of the same failure to the next. `paths` are this run's own. */
export function steady(text: string, paths: string[]): string {
  const placed = paths.reduce((rest, path) => (path.length > 1 ? rest.replaceAll(path, "#") : rest), text);
  return NOISE.reduce((rest, noise) => rest.replace(noise, "#"), placed);
}

export function fingerprint(text: string, paths: string[] = []): string {
  return createHash("sha256").update(steady(text, paths)).digest("hex").slice(0, 16);
}
