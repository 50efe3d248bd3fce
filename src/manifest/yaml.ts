import { isMap, isNode, isScalar, isSeq, parseDocument } from "yaml";
import { messageOf } from "../system/errors.ts";
import { DEEPEST, type Parsed, type Path } from "./source.ts";

/** How much aliases may multiply a document. */
const MOST_ALIASES = 1000;

/** YAML, and so JSON too. With `verbatim`, every scalar stays the text that was written: `1.0` is not `1`. */
export function parseYaml(text: string, { verbatim = false } = {}): Parsed {
  const parsed: Parsed = { data: undefined, spans: new Map(), errors: [] };

  function mark(path: Path, key: unknown, value: unknown): void {
    if (path.length > DEEPEST) throw new RangeError();
    const [start, end] = (isNode(value) && value.range) || [0, 0];
    parsed.spans.set(JSON.stringify(path), {
      key: (isNode(key) ? key.range?.[0] : undefined) ?? start,
      value: start,
      end,
    });
    if (isSeq(value)) for (const [index, item] of value.items.entries()) mark([...path, index], item, item);
    if (!isMap(value)) return;
    const seen = new Set<string>();
    for (const pair of value.items) {
      const name = String(isScalar(pair.key) ? pair.key.value : pair.key);
      const offset = (isNode(pair.key) ? pair.key.range?.[0] : undefined) ?? start;
      if (seen.has(name)) parsed.errors.push({ offset, message: `the key "${name}" is given twice` });
      seen.add(name);
      mark([...path, name], pair.key, pair.value);
    }
  }

  try {
    // The library's own check for repeated keys takes quadratic time.
    const schema = verbatim ? "failsafe" : "core";
    const document = parseDocument(text, {
      prettyErrors: false,
      merge: true,
      uniqueKeys: false,
      schema,
      logLevel: "error",
    });
    // After a syntax error, the parser's later complaints are about its own guesses.
    for (const { pos, message } of document.errors.slice(0, 1))
      parsed.errors.push({ offset: pos[0], message: `not valid YAML or JSON: ${message}` });
    if (parsed.errors.length > 0) return parsed;
    mark([], document.contents, document.contents);
    parsed.data = document.toJS({ maxAliasCount: MOST_ALIASES });
  } catch (error) {
    const isBomb = /alias count/i.test(messageOf(error));
    const message = error instanceof RangeError ? `values are nested more than ${DEEPEST} deep` : messageOf(error);
    parsed.errors.push({
      offset: isBomb ? Math.max(0, text.search(/\*\w/)) : 0,
      message: isBomb ? `its aliases expand more than ${MOST_ALIASES} times` : message,
    });
  }
  return parsed;
}
