import { lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, extname } from "node:path";
import { parse } from "yaml";
import { schemaLink } from "../../init/schema-link.ts";
import { unknown } from "../../manifest/source.ts";
import { UsageError } from "../../system/errors.ts";
import { EXIT, print } from "../exit.ts";

const TASKS: Record<string, { prompt: string; criteria: string }> = {
  build: { prompt: "Fix the build.", criteria: "  - type: build_succeeds\n    command: npm run build" },
  test: {
    prompt: "Make the tests pass, without weakening them.",
    criteria: "  - type: test_passes\n    command: npm test\n    min_pass_rate: 1.0 # a fraction",
  },
  http: {
    prompt: "Make GET /health answer 200 with a body that says ok. The server listens on the port in PORT.",
    criteria: `  - type: http_status
    serve: [npm, start] # started for the check, and stopped after it
    url: "http://127.0.0.1:{{port}}/health"
    status: 200
    body_contains: ok`,
  },
  custom: {
    prompt: "Write a NOTES.md that has a Summary of this project.",
    criteria: `  # Also: build_succeeds, test_passes, http_status, grep_output, screenshot
  - type: file_exists
    path: NOTES.md
    contains: Summary`,
  },
};

export const TASK_TYPES = Object.keys(TASKS);

export function define(type: string, { output }: { output?: string }): number {
  const task = Object.hasOwn(TASKS, type) ? TASKS[type] : undefined;
  if (!task) throw new UsageError(unknown("task type", type, TASK_TYPES));
  const yaml = `name: ${type}
type: ${type}
prompt: ${task.prompt}
kind: claude
max_retries: 3 # so at most 4 attempts
timeout_minutes: 30 # for the whole task
escalation: stop # or notify, or revert
retry_backoff: exponential # or fixed, or linear
retry_delay_seconds: 5
success_criteria:
${task.criteria}
`;
  const $schema = schemaLink("task", output ?? "task.yaml");
  const linked = `# yaml-language-server: $schema=${$schema}\n${yaml}`;
  if (output === undefined) {
    print(linked.trimEnd());
    return EXIT.ok;
  }
  const format = extname(output).toLowerCase();
  if (![".yaml", ".yml", ".json"].includes(format)) throw new UsageError(`${output}: a task is a .yaml or .json file`);
  writeNew(output, format === ".json" ? `${JSON.stringify({ $schema, ...parse(yaml) }, null, 2)}\n` : linked);
  print(`wrote ${output}; edit it, then: herdr-loop run ${output}`);
  return EXIT.ok;
}

export function refuseIfThere(path: string): void {
  if (lstatSync(path, { throwIfNoEntry: false })) throw new UsageError(`${path} exists already, and was left as it is`);
}

export function writeNew(path: string, text: string): void {
  refuseIfThere(path);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { flag: "wx" });
}
