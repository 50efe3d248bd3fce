/** A state as JSON. Steps share the entries that they do not change, so the text of each is made once. */
const TABLES = ["slots", "places", "nodes", "pending"];

const known = new WeakMap<object, string>();

export function stateText(state: object): string {
  return joined(state, (name, value) =>
    TABLES.includes(name) ? joined(value, (_key, entry) => entryText(entry)) : JSON.stringify(value),
  );
}

function entryText(entry: object): string {
  const text = known.get(entry) ?? JSON.stringify(entry);
  known.set(entry, text);
  return text;
}

function joined(table: object, textOf: (key: string, value: object) => string): string {
  const entries = Object.entries(table).filter(([, value]) => value !== undefined);
  return `{${entries.map(([key, value]) => `${JSON.stringify(key)}:${textOf(key, value)}`).join(",")}}`;
}
