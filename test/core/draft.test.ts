import fc from "fast-check";
import { expect, test } from "vitest";
import { toEdit, withDraft } from "../../src/core/draft.ts";
import { Database } from "../../src/journal/database.ts";
import { readState, writeState } from "../../src/journal/states.ts";

const entry = fc.record({ data: fc.jsonValue(), list: fc.array(fc.integer()) });
const key = fc.stringMatching(/^[\w "é-]{1,4}$/);
const state = fc.record({
  run: fc.constant("run"),
  slots: fc.dictionary(key, entry),
  rest: entry,
  absent: fc.constant(undefined),
});

test("a draft leaves the state before it as it was, shares what it did not edit, and reads back from the journal in order", () => {
  const db = new Database(null);
  fc.assert(
    fc.property(state, fc.nat(), (before, pick) => {
      const text = JSON.stringify(before);
      writeState(db, before);
      expect(JSON.stringify(readState(db, "run"))).toBe(text);
      const names = Object.keys(before.slots);
      const edited = names[pick % names.length];
      const after = withDraft(before, ["slots"], (draft) => {
        draft.rest.list.push(1);
        if (edited !== undefined) for (const added of [2, 3]) toEdit(draft.slots, edited)?.list.push(added);
        if (names[0] !== edited) delete draft.slots[names[0] ?? ""];
        draft.slots.added = { data: null, list: [] };
        return draft;
      });
      expect(JSON.stringify(before)).toBe(text);
      writeState(db, after, before);
      expect(JSON.stringify(readState(db, "run"))).toBe(JSON.stringify(after));
      for (const name of names.slice(1)) {
        if (name === edited) expect(after.slots[name]?.list.slice(-2)).toEqual([2, 3]);
        else expect(toEdit(after.slots, name)).toBe(before.slots[name]);
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});
