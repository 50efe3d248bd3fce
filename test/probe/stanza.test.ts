import { expect, test } from "vitest";
import { withStanza } from "../../src/probe/stanza.ts";

const SET = 'tier = "screen"';

test.for([
  ["an empty file", "", `[pi]\n${SET}\n`],
  ["another kind", "[amp] # mine", `[amp] # mine\n\n[pi]\n${SET}\n`],
  ["an old value", '[pi]\ntier  =  "structured" # why\n', '[pi]\ntier  =  "screen" # why\n'],
  ["an empty table", '[ "pi" ] # why\n\n# next\n[amp]\n', `[ "pi" ] # why\n${SET}\n\n# next\n[amp]\n`],
  ["a long value", '[pi]\ncommand = [\n "a",\n] # why\n[amp]', `[pi]\ncommand = [\n "a",\n] # why\n${SET}\n[amp]`],
  ["CRLF", "[pi]\r\nmax_concurrent = 2\r\n", `[pi]\r\nmax_concurrent = 2\r\n${SET}\r\n`],
  ["an inline table", "pi = { max_concurrent = 2 }\n", `pi = { max_concurrent = 2, ${SET} }\n`],
  ["an empty inline table", "pi = {}\n", `pi = {${SET}}\n`],
  ["dotted keys", "pi.max_concurrent = 2\n[amp]\n", `pi.max_concurrent = 2\npi.${SET}\n[amp]\n`],
])("a key is set in %s, and nothing else changes", ([, before = "", after]) => {
  expect(withStanza(before, "pi", { tier: "screen" })).toBe(after);
});
