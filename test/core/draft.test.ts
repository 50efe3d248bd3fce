import fc from "fast-check";
import { expect, test } from "vitest";
import { toEdit, withDraft } from "../../src/core/draft.ts";
import { stateText } from "../../src/journal/state-text.ts";

const entry = fc.record({ data: fc.jsonValue(), list: fc.array(fc.integer()) });
const state = fc.record({ slots: fc.dictionary(fc.string(), entry), rest: entry, absent: fc.constant(undefined) });

test("a draft leaves the state before it as it was, shares what it did not edit, and both are stored as their JSON", () => {
  fc.assert(
    fc.property(state, fc.nat(), (before, pick) => {
      const text = JSON.stringify(before);
      expect(stateText(before)).toBe(text);
      const names = Object.keys(before.slots);
      const edited = names[pick % names.length];
      const after = withDraft(before, ["slots"], (draft) => {
        draft.rest.list.push(1);
        if (edited !== undefined) for (const added of [2, 3]) toEdit(draft.slots, edited)?.list.push(added);
        return draft;
      });
      expect(JSON.stringify(before)).toBe(text);
      expect(stateText(after)).toBe(JSON.stringify(after));
      for (const name of names) {
        if (name === edited) expect(after.slots[name]?.list.slice(-2)).toEqual([2, 3]);
        else expect(toEdit(after.slots, name)).toBe(before.slots[name]);
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});
