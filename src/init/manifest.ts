import TOML from "@iarna/toml";
import { expand } from "../core/template.ts";
import type { Survey } from "./survey.ts";

export interface Choices extends Survey {
  schema: string;
  test: string[];
  kind: string;
  reviewer?: string;
}

/** On one line, which the library would break, and with no word taken for a template. */
function list(words: string[]): string {
  return `[${words.map((word) => TOML.stringify.value(expand(word, (field) => `\\{{${field}}}`))).join(", ")}]`;
}

export function loopManifest({ schema, test, env = {}, setup, copy, kind, reviewer }: Choices): string {
  const steps = setup?.map(list) ?? [];
  const setupList = steps.length > 1 ? `[\n${steps.map((step) => `  ${step},\n`).join("")}]` : `[${steps.join("")}]`;
  const variables = Object.entries(env).map(([name, value]) => `${name} = ${TOML.stringify.value(value)}`);
  const lines = (...all: (string | false | undefined)[]) => all.filter(Boolean).join("\n");
  const afterWork = (changed: boolean) => `when = { op = "all", filters = [
  { op = "eq", field = "slot", value = "impl" },
  { op = "eq", field = "changed", value = ${changed} },
] }`;
  const sections = [
    `#:schema ${schema}`,
    '# Run it with: herdr-loop run --var task="what you want done"',
    lines(
      "[loop]",
      "max_iterations = 10 # how many times the rules may fire",
      'timeout = "2h"',
      steps.length > 0 && `# Each agent has a git worktree of its own, which this prepares.\nsetup = ${setupList}`,
      copy.length > 0 && `copy = ${list(copy)} # ignored files that each worktree needs`,
    ),
    '[vars]\ntask = "Make the tests pass."',
    `[[slot]]\nname = "impl"\nkind = "${kind}"\nprompt = "{{task}}"`,
    reviewer && `[[slot]]\nname = "review"\nkind = "${reviewer}"`,
    `# Tests that passed before prove nothing, so an agent that changed nothing is sent back.
[[rule]]
name = "no change"
${afterWork(false)}
then.prompt = { slot = "impl", text = "You have changed no file yet. The task is:\\n\\n{{task}}" }`,
    lines(
      "# The tests decide, never the agent's word.",
      '[[rule]]\nname = "test"',
      afterWork(true),
      `then.run = ${list(test)}`,
      variables.length > 0 && `then.env = { ${variables.join(", ")} }`,
      'then.on_failure.prompt = { slot = "impl", text = "The tests fail:\\n\\n{{failures}}" }',
      reviewer
        ? 'then.on_success.prompt = { slot = "review", text = "The tests pass. Review the change against its task:\\n\\n{{task}}" }'
        : 'then.on_success.finish = "tests pass"',
    ),
    reviewer &&
      `[[rule]]
name = "rework"
when = { op = "eq", field = "review.handoff.verdict", value = "changes-requested" }
then.prompt = { slot = "impl", text = "Address the review in {{review.handoff}}" }

[[rule]]
name = "accept"
when = { op = "eq", field = "review.handoff.verdict", value = "clean" }
then.finish = "tested and reviewed"`,
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}
