import type { Files } from "../support/box.ts";
import type { Script } from "../support/model.ts";

/** A package with a dependency, so that a new worktree cannot run its tests until it is set up. */
export const PROJECT_FILES: Files = {
  ".gitignore": "node_modules\n",
  "package.json": JSON.stringify({
    name: "calc",
    type: "module",
    scripts: { test: "node --test" },
    dependencies: { round: "file:vendor/round" },
  }),
  "package-lock.json": JSON.stringify({
    name: "calc",
    lockfileVersion: 3,
    packages: {
      "": { name: "calc", dependencies: { round: "file:vendor/round" } },
      "node_modules/round": { resolved: "vendor/round", link: true },
      "vendor/round": { version: "1.0.0" },
    },
  }),
  "vendor/round/package.json": JSON.stringify({ name: "round", version: "1.0.0", type: "module", main: "index.js" }),
  "vendor/round/index.js": "export default (x) => Math.round(x * 100) / 100;\n",
  "calc.js": "export const add = () => 0;\n",
};

export const FAILING_TEST: Files = {
  "calc.test.js": `import assert from "node:assert/strict";
import { test } from "node:test";
import round from "round";
import { add } from "./calc.js";
test("adds whole numbers", () => assert.equal(add(1, 2), 3));
test("rounds to cents", () => assert.equal(add(0.1, 0.2), round(0.1 + 0.2)));
`,
};

export function reviewLoop(implementer: string, reviewer: string, settings = ""): string {
  return `[loop]
name = "fix"
max_iterations = 8
${settings}
[[slot]]
name = "impl"
kind = "${implementer}"
prompt = "Make the tests pass."
[[slot]]
name = "review"
kind = "${reviewer}"
[[rule]]
when = { op = "eq", field = "slot", value = "impl" }
then = { prompt = { slot = "review", text = "Review the change. Notes: {{impl.handoff}}" } }
[[rule]]
when = { op = "eq", field = "review.handoff.verdict", value = "clean" }
then = { run = ["npm", "test"], on_success = { finish = "converged" }, on_failure = { prompt = { slot = "impl", text = "Tests fail:\\n{{failures}}" } } }
`;
}

const ATTEMPTS = [
  "export const add = (a, b) => a + b;\n",
  'import round from "round";\nexport const add = (a, b) => round(a + b);\n',
];

/** The implementer gets it right the second time. Each agent uses every permission that the loop should have given it. */
export const reviewScript: Script = ({ slot, turn, handoff, prompt }) =>
  slot === "impl"
    ? [
        { read: "calc.js" },
        { write: "calc.js", content: ATTEMPTS[turn - 1] ?? "" },
        { bash: "npm test" },
        { write: handoff, content: `Attempt ${turn}\n` },
      ]
    : [
        { read: /Notes: (\S+)/.exec(prompt)?.[1] ?? "" },
        { bash: /git diff \w+/.exec(prompt)?.[0] ?? "" },
        { write: handoff, content: "---\nverdict: clean\n---\n" },
      ];
