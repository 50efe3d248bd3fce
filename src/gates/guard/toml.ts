import { type AST, ParseError, parseTOML } from "toml-eslint-parser";
import { type Splice, splice } from "./splice.ts";

/** A guarded table, or a guarded key of a table that is not. */
interface Part extends Splice {
  /** For a key: the path of its table, which is "" at the top. */
  table?: string;
}

/** A `Restorer` for the tables and keys under `guarded`, in which `*` stands for any one name. */
export function restoreToml(was: string, now: string, guarded: string[]): string | undefined {
  const patterns = guarded.map((key) => key.split("."));
  const [before, after] = [read(was, patterns), read(now, patterns)];
  if (!before) return undefined;
  if (!after) return was;
  const gist = (parts: Part[]) => parts.map(({ table, text }) => `${table} ${text.replaceAll("\r", "")}`).join("\n");
  if (gist(before.parts) === gist(after.parts)) return undefined;
  const splices: Splice[] = after.parts.map((part) => ({ ...part, text: "" }));
  let ending = "";
  let reopened: string | undefined;
  for (const { table, text } of before.parts) {
    const at = table === undefined ? undefined : after.bodies.get(table);
    if (at !== undefined) splices.push({ start: at, end: at, text: `\n${text}\n` });
    else {
      if (table !== undefined && table !== reopened) ending += `\n${before.headers.get(table)}`;
      ending += `\n${text}\n`;
      reopened = table;
    }
  }
  return splice(now, splices) + ending;
}

function read(source: string, patterns: string[][]) {
  let nodes: (AST.TOMLKeyValue | AST.TOMLTable)[];
  try {
    nodes = parseTOML(source).body[0].body;
  } catch (error) {
    if (error instanceof ParseError) return undefined;
    throw error;
  }
  const parts: Part[] = [];
  const bodies = new Map([["", 0]]);
  const headers = new Map<string, string>();
  const add = ({ range: [start, end] }: AST.TOMLNode, table?: string) =>
    parts.push({ start, end, text: source.slice(start, end), table });
  const along = (path: unknown[]) =>
    patterns.filter((pattern) => pattern.every((name, at) => at >= path.length || name === "*" || name === path[at]));
  for (const node of nodes) {
    const path = node.type === "TOMLTable" ? node.resolvedKey : [];
    if (along(path).some((pattern) => pattern.length <= path.length)) {
      add(node);
      continue;
    }
    const table = path.join(".");
    if (node.type === "TOMLTable") {
      const end = source.indexOf("]", node.key.range[1]) + (node.kind === "array" ? 2 : 1);
      bodies.set(table, end);
      headers.set(table, source.slice(node.range[0], end));
    }
    for (const pair of node.type === "TOMLTable" ? node.body : [node]) {
      // A key on the way to a guarded one holds it in an inline table.
      const names = pair.key.keys.map((key) => (key.type === "TOMLBare" ? key.name : key.value));
      const full = [...path, ...names];
      const inline = pair.value.type === "TOMLInlineTable";
      if (along(full).some((pattern) => inline || pattern.length <= full.length)) add(pair, table);
    }
  }
  return { parts, bodies, headers };
}
