/** Reading JSON that another program wrote, whose shape changes between its versions. A miss is undefined. */

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function at(data: unknown, ...path: (string | number)[]): unknown {
  let value = data;
  for (const key of path) value = typeof value === "object" && value !== null ? Reflect.get(value, key) : undefined;
  return value;
}

export function stringAt(data: unknown, ...path: (string | number)[]): string | undefined {
  const value = at(data, ...path);
  return typeof value === "string" ? value : undefined;
}

export function numberAt(data: unknown, ...path: (string | number)[]): number | undefined {
  const value = at(data, ...path);
  return typeof value === "number" ? value : undefined;
}

export function listAt(data: unknown, ...path: (string | number)[]): unknown[] {
  const value = at(data, ...path);
  return Array.isArray(value) ? value : [];
}

export function tableAt(data: unknown, ...path: (string | number)[]): Record<string, unknown> {
  const value = at(data, ...path);
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Record<string, unknown>) : {};
}
