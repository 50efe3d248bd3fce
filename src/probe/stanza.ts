import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import TOML from "@iarna/toml";
import { parseToml } from "../manifest/toml.ts";
import { UsageError } from "../system/errors.ts";
import { ifExists } from "../system/files.ts";
import { tableAt } from "../system/json.ts";
import type { Findings } from "./probe.ts";

export type Stanza = Record<string, string | number | boolean>;

/** Only what was measured. `max_concurrent` is not: one agent shows nothing of how several share a login. */
export function stanzaOf(found: Findings): Stanza {
  const day = new Date().toISOString().slice(0, 10);
  const keys = {
    mid_turn_injection: found.midTurn && found.midTurn === "joins",
    startup_settle_ms: found.startupSettleMs || undefined,
    multiline_paste_settle_ms: found.multilinePasteSettleMs || undefined,
    measured: [found.version, found.host, day].filter(Boolean).join(", "),
    tier: found.tier,
    ready_ms: found.readyMs,
    first_turn_ms: found.firstTurnMs,
    mid_turn: found.midTurn,
  };
  return Object.fromEntries(Object.entries(keys).filter(([, value]) => value !== undefined)) as Stanza;
}

export function formatStanza(kind: string, stanza: Stanza): string {
  return TOML.stringify({ [kind]: stanza });
}

export function writeStanza(file: string, kind: string, stanza: Stanza): void {
  const text = ifExists(() => readFileSync(file, "utf8")) ?? "";
  const bom = text.startsWith("\ufeff") ? "\ufeff" : "";
  const edited = withStanza(text.slice(bom.length), kind, stanza);
  if (parseToml(edited).errors.length > 0) throw new UsageError(`${file} is not valid TOML, and was left as it is`);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, bom + edited);
}

/** Sets the kind's keys, and changes no other character. */
export function withStanza(text: string, kind: string, stanza: Stanza): string {
  return Object.entries(stanza).reduce(
    (edited, [key, value]) => withKey(edited, kind, key, TOML.stringify.value(value)),
    text,
  );
}

function withKey(text: string, kind: string, key: string, value: string): string {
  const { data, spans } = parseToml(text);
  const spanOf = (...path: string[]) => spans.get(JSON.stringify([kind, ...path]));
  const splice = (start: number, end: number, added: string) => text.slice(0, start) + added + text.slice(end);
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const [table, old] = [spanOf(), spanOf(key)];
  if (old) return splice(old.value, old.end, value);
  if (!table) {
    const gap = text === "" ? "" : newline.repeat(text.endsWith("\n") ? 1 : 2);
    return `${text}${gap}[${kind}]${newline}${key} = ${value}${newline}`;
  }
  const ends = Object.keys(tableAt(data, kind)).flatMap((name) => spanOf(name)?.end ?? []);
  const last = Math.max(...ends, 0);
  if (text[table.value] === "{")
    return last
      ? splice(last, last, `, ${key} = ${value}`)
      : splice(table.value + 1, table.value + 1, `${key} = ${value}`);
  const hasHeader = /\[[ \t]*$/.test(text.slice(0, table.key));
  const from = last || table.end;
  const lineEnd = from + text.slice(from).search(/\r?\n|$/);
  return splice(lineEnd, lineEnd, `${newline}${hasHeader ? "" : `${kind}.`}${key} = ${value}`);
}
