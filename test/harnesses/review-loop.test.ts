import { describe, expect, test } from "vitest";
import { hasHarnesses } from "../support/harness-home.ts";
import { startRealHerdr } from "../support/herdr/index.ts";
import { sandbox, withHerdr, withModel } from "../support/index.ts";
import { FAILING_TEST, PROJECT_FILES, reviewLoop, reviewScript } from "./project.ts";

const PAIRS = [
  ["claude", "pi"],
  ["claude", "codex"],
  ["codex", "claude"],
  ["pi", "opencode"],
  ["opencode", "gemini"],
  ["gemini", "pi"],
];

for (const host of ["headless", "herdr"]) {
  describe.skipIf(!hasHarnesses || (host === "herdr" && !process.env.HERDR_BIN))(`the real harnesses, ${host}`, () => {
    test.for(PAIRS)(
      "%s implements and %s reviews, through a red gate to a green one, with no args",
      { timeout: 300_000 },
      async ([implementer = "", reviewer = ""]) => {
        const box = sandbox(PROJECT_FILES).write(FAILING_TEST);
        // A turn on herdr's plain path has to last long enough for herdr to see it.
        const model = await withModel(box, reviewScript, { thinkMs: host === "herdr" ? 250 : 0 });
        if (host === "herdr") await withHerdr(box, startRealHerdr);
        const { code, json, stderr } = await box.loop(
          reviewLoop(implementer, reviewer, 'timeout = "100s"'),
          "--host",
          host,
        );

        expect(json, stderr).toMatchObject({
          ok: true,
          reason: "converged",
          checked: true,
          host,
          escalations: [],
          files: ["calc.js"],
        });
        expect(code).toBe(0);
        expect(json.slots).toMatchObject({ impl: { turns: 2 }, review: { turns: 2 } });
        expect(stderr).not.toMatch(/denied|failed, and/);
        expect(box.git("show", `${json.branch}:calc.js`)).toContain("round(a + b)");
        const last = (slot: string, turn: number) =>
          model.requests.findLast((it) => it.slot === slot && it.turn === turn);
        expect(last("impl", 1)?.results[2]).toContain("fail 1");
        expect(last("impl", 2)?.results[2]).toContain("fail 0");
        expect(last("review", 1)?.results[0]).toContain("Attempt 1");
        expect(last("review", 1)?.results[1]).toContain("(a, b) => a + b");
        expect(last("impl", 2)?.prompt).toMatch(/Tests fail:[\s\S]*rounds to cents/);
        expect(last("impl", 2)?.history.join()).toContain("Make the tests pass.");
        const tokens = (slot: string) => model.requests.filter((it) => it.slot === slot).length * 120;
        for (const [slot, kind] of Object.entries({ impl: implementer, review: reviewer })) {
          const isPlain = host === "herdr" && (kind === "opencode" || kind === "gemini");
          expect(json.slots[slot]?.spend.tokens, kind).toBe(isPlain ? null : tokens(slot));
        }
      },
    );
  });
}
