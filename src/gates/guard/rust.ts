import { type Splice, splice } from "./splice.ts";

const COMMENT_OR_LITERAL =
  /\/\/.*|\/\*[\s\S]*?\*\/|\b[bc]?r(#*)"[\s\S]*?"\1|"(?:[^"\\]|\\[\s\S])*"|'(?:\\.[^']{0,8}|[^'\\])'/gu;
const ITEM = /((?:#\[(?:[^[\]]|\[[^[\]]*\])*\]\s*)*)\b(?:(?:pub(?:\([^)]*\))?|async|unsafe)\s+)*(fn|mod)\s+(\w+)/g;
const TEST_ATTRIBUTE = /#\[(?:\w+::)*(?:test|rstest|test_case)\b/;

/** A function or a module, from its first attribute to its end. */
interface Item extends Splice {
  name: string;
  /** Its kind and name, and which of those so named it is. */
  key: string;
  attributes: string;
  role?: "test" | "test module";
}

export interface InlineTests {
  source: string;
  items: Item[];
  tests: Item[];
  /** How many tests are not ignored. */
  live: number;
}

export function findInlineTests(source: string): InlineTests {
  const code = source.replace(COMMENT_OR_LITERAL, (text) => " ".repeat(text.length));
  const seen = new Map<string, number>();
  const items = [...code.matchAll(ITEM)].map(
    ({ 0: head, 1: marks = "", 2: kind, 3: name = "", index: start }): Item => {
      const nth = seen.get(`${kind} ${name}`) ?? 0;
      seen.set(`${kind} ${name}`, nth + 1);
      const end = endOfItem(code, start + head.length);
      const isTest = kind === "fn" ? TEST_ATTRIBUTE.test(marks) : /#\[cfg\((?:all\()?test\b/.test(marks);
      const role = !isTest ? undefined : kind === "fn" ? "test" : "test module";
      const attributes = source.slice(start, start + marks.length);
      return { start, end, text: source.slice(start, end), name, key: `${kind} ${name} ${nth}`, attributes, role };
    },
  );
  const tests = items.filter(({ role }) => role === "test");
  return { source, items, tests, live: tests.filter(({ attributes }) => !attributes.includes("#[ignore")).length };
}

/**
 * Gives `now` with the tests of `was` as they were, or undefined if they are. A test that is gone is put back too,
 * unless its name is in `moved`.
 */
export function restoreInlineTests(was: InlineTests, now: InlineTests, moved: Set<string>): string | undefined {
  const current = new Map(now.items.map((item) => [item.key, item]));
  const splices: Splice[] = [];
  const insert = (at: number, text: string) => splices.push({ start: at, end: at, text: `\n${text}\n` });
  const within = (outer: Item, inner: Item) => outer !== inner && outer.start <= inner.start && inner.end <= outer.end;
  const returned = new Set<Item>();
  for (const item of was.items) {
    if (!item.role) continue;
    const twin = current.get(item.key);
    if (item.role === "test module") {
      const tests = was.tests.filter((test) => within(item, test));
      const kept = tests.some(({ key, name }) => current.get(key)?.role === "test" || moved.has(name));
      if (twin && twin.attributes.trim() !== item.attributes.trim()) {
        splices.push({ start: twin.start, end: twin.start + twin.attributes.length, text: item.attributes });
      } else if (!twin && !kept && (tests.length > 0 || item.text.endsWith(";"))) {
        insert(now.source.length, item.text);
        for (const test of tests) returned.add(test);
      }
    } else if (returned.has(item)) continue;
    else if (twin && (twin.role || !was.items.some((other) => other.name === item.name && !other.role))) {
      if (twin.text !== item.text) splices.push({ ...twin, text: item.text });
    } else if (!moved.has(item.name)) {
      const module = was.items.findLast((outer) => outer.key.startsWith("mod ") && within(outer, item));
      const home = module && current.get(module.key);
      insert(home?.text.endsWith("}") ? home.end - 1 : (now.tests[0]?.start ?? now.source.length), item.text);
    }
  }
  return splices.length > 0 ? splice(now.source, splices) : undefined;
}

function endOfItem(code: string, from: number): number {
  const marks = /[{}[\];]/g;
  marks.lastIndex = from;
  let depth = 0;
  for (let mark = marks.exec(code); mark; mark = marks.exec(code)) {
    if ("{[".includes(mark[0])) depth++;
    else if (mark[0] !== ";") depth--;
    if (depth <= 0 && mark[0] !== "]") return marks.lastIndex;
  }
  return code.length;
}
