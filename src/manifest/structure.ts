/** Checking data against a schema, and saving what is sound of it so that later checks can report too. */
import type * as z from "zod/mini";
import { at, listAt } from "../system/json.ts";
import { nearest, type Path, type Source, unknown } from "./source.ts";

const TYPES: Record<string, string> = {
  object: "a table",
  record: "a table",
  array: "a list",
  string: "a string",
  boolean: "true or false",
  int: "a whole number",
};

/** Reports every structural error. Gives the data if there is none. */
export function checkStructure<T>(source: Source, schema: z.ZodMiniType<T>): T | undefined {
  // Each schema is used once, which does not repay compiling it.
  const result = schema.safeParse(source.data, { error: () => "", jitless: true });
  const misspelt = new Set<string>();
  const issues = result.error?.issues ?? [];
  for (const issue of issues) {
    if (issue.code !== "unrecognized_keys") continue;
    const known = issue.message.split(" ");
    for (const key of issue.keys) {
      source.reportKey([...(issue.path as Path), key], unknown("key", key, known));
      misspelt.add(JSON.stringify([...issue.path, nearest(key, known)]));
    }
  }
  for (const issue of issues) {
    if (issue.code !== "unrecognized_keys" && !misspelt.has(JSON.stringify(issue.path))) report(source, issue);
  }
  return result.data;
}

function report(source: Source, issue: z.core.$ZodIssue): void {
  const path = issue.path as Path;
  const value = at(source.data, ...path);
  const key = path.findLast((part) => typeof part === "string") ?? "the file";
  const subject = typeof path.at(-1) === "number" ? `an entry of ${key}` : key;
  const choices =
    issue.code === "invalid_value" ? issue.values : "options" in issue ? (issue.options as unknown[]) : undefined;
  if (issue.code === "invalid_key") source.reportKey(path, `${JSON.stringify(key)} is not a valid name`);
  else if (value === undefined && path.length > 0)
    source.report(path, `${subject} is missing${choices ? `; expected one of ${choices.join(", ")}` : ""}`);
  else if (choices)
    source.report(path, unknown(key === "type" ? "criterion type" : key, String(value), choices.map(String)));
  else if (issue.message) source.report(path, `${subject} ${issue.message}`);
  else if (issue.code === "invalid_type") {
    source.report(path, `${subject} must be ${TYPES[issue.expected] ?? `a ${issue.expected}`}, not ${describe(value)}`);
  } else source.report(path, `${subject} is out of range`);
}

function describe(value: unknown): string {
  if (value === null || value === undefined) return "empty";
  if (typeof value === "object") return Array.isArray(value) ? "a list" : "a table";
  return typeof value === "string" ? "a string" : String(value);
}

/** The entries of a table that are sound. A table with unknown keys loses only those. */
export function salvage<Shape extends z.core.$ZodShape>(
  schema: z.ZodMiniObject<Shape>,
  data: unknown,
): Partial<z.infer<z.ZodMiniObject<Shape>>> {
  const entries = Object.entries(schema.shape).map(([key, field]) => [
    key,
    soundPart(field as z.ZodMiniType, at(data, key)),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

export function salvageList<Shape extends z.core.$ZodShape>(
  schema: z.ZodMiniObject<Shape>,
  data: unknown,
  key: string,
) {
  return listAt(data, key).map((entry) => salvage(schema, entry));
}

function soundPart(schema: z.ZodMiniType, value: unknown): unknown {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const strays = error.issues.filter((issue) => issue.code === "unrecognized_keys");
  if (strays.length === 0) return undefined;
  const copy: unknown = structuredClone(value);
  for (const { path, keys } of strays)
    for (const key of keys) Reflect.deleteProperty(at(copy, ...(path as Path)) as object, key);
  return schema.safeParse(copy).data;
}
