import { HerdrError } from "../client.ts";

const named = new Map(
  Object.entries({
    enter: "\r",
    return: "\r",
    esc: "\x1b",
    escape: "\x1b",
    tab: "\t",
    "shift+tab": "\x1b[Z",
    backspace: "\x7f",
    space: " ",
    up: "\x1b[A",
    down: "\x1b[B",
    right: "\x1b[C",
    left: "\x1b[D",
    "c-c": "\x03",
  }),
);

export function encodeKeys(keys: string[]): string {
  return keys.map(encodeKey).join("");
}

function encodeKey(key: string): string {
  const name = key.trim();
  const letter = /^ctrl\+([a-z])$/.exec(name.toLowerCase())?.[1];
  if (letter) return String.fromCharCode(letter.charCodeAt(0) - 96);
  const bytes = [...name].length === 1 ? name : named.get(name.toLowerCase());
  if (!bytes) throw new HerdrError("invalid_key", `unsupported key ${key}`);
  return bytes;
}
