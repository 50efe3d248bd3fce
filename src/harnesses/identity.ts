import type { Env } from "../system/process.ts";
import { GIT_LOCATION } from "../workspace/git.ts";

/** What says "you are inside this pane, agent, test runner or run". Logins and settings are not among these. */
const IDENTITY = [
  /^HERDR_(ENV|PANE_ID|TAB_ID|WORKSPACE_ID|AGENT|PLUGIN_.*)$/,
  /^HERDR_LOOP_(HANDOFF|SLOT|TURN|RUN|OWNER|FEED)$/,
  /^(CLAUDECODE|AI_AGENT|CLAUDE_(PID|ENV_FILE|PROJECT_DIR|EFFORT))$/,
  /^CLAUDE_CODE_(ENTRYPOINT|EXECPATH|SSE_PORT|SESSION_(ID|KIND|ATTENDED)|CHILD_SESSION|MESSAGING_.*)$/,
  /^CODEX_(CI|SANDBOX.*|SESSION_ID|THREAD_ID)$/,
  /^PI_(CODING_AGENT|SESSION_ID|SESSION_FILE|PROVIDER|MODEL|REASONING_LEVEL)$/,
  /^(OPENCODE|OPENCODE_PID|OPENCODE_RUN_ID|GEMINI_CLI)$/,
  // Under this one, `node --test` reports to a parent that is not there, and exits 0 whatever fails.
  /^NODE_TEST_CONTEXT$/,
  GIT_LOCATION,
];

export function withoutIdentity(env: Env): Env {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !IDENTITY.some((pattern) => pattern.test(name))));
}
