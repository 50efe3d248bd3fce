const PLACEHOLDER = /(\\?)\{\{\s*([A-Za-z_][\w.-]*)\s*\}\}/g;

/** Replaces each `{{field}}` once: a value is never expanded again. `\{{field}}` stands for the braces themselves. */
export function expand(template: string, lookup: (field: string) => string | undefined): string {
  return template.replace(PLACEHOLDER, (whole, escaped: string, field: string) =>
    escaped ? whole.slice(1) : (lookup(field) ?? ""),
  );
}

/** Leaves the fields that have no value yet as they are written. */
export function expandKnown(template: string, lookup: (field: string) => string | undefined): string {
  return expand(template, (field) => lookup(field) ?? `{{${field}}}`);
}

export function fieldsIn(template: string): string[] {
  if (!template.includes("{{")) return [];
  return [...template.matchAll(PLACEHOLDER)].flatMap(([, escaped, field]) => (escaped || !field ? [] : [field]));
}

/** Applies `change` to every string in plain data. */
export function mapStrings<T>(data: T, change: (text: string) => string): T {
  return JSON.parse(JSON.stringify(data), (_key, value: unknown) =>
    typeof value === "string" ? change(value) : value,
  ) as T;
}

/** A table's own entry. Keys come from users and agents, and "constructor" is a fair name. */
export function own<T>(table: Record<string, T>, key: string): T | undefined {
  return Object.hasOwn(table, key) ? table[key] : undefined;
}
