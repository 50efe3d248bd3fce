import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { HerdrError } from "../../client.ts";
import { type AgentInfo, type AgentStatus, agentStatuses } from "../../wire.ts";
import { type Context, maybeCount, method, optional, text } from "../method.ts";
import type { Pane } from "../model.ts";
import { timing } from "../timing.ts";
import { agentInfo } from "../views.ts";
import { getAgent, notReady } from "./agents.ts";

const settled: AgentStatus[] = ["idle", "done", "blocked"];
const waitOptions = {
  until: z
    .array(z.enum(agentStatuses))
    .default([])
    .transform((until) => (until.length > 0 ? until : settled)),
  timeout_ms: maybeCount,
};

interface Wait {
  until: readonly AgentStatus[];
  timeoutMs?: number;
  timeoutCode?: string;
  /** Only a state later than this `state_change_seq` counts. */
  after?: number;
  /** A status counts even if it has passed by the time of the next look. */
  transient?: boolean;
}

export const promptMethods = {
  "agent.wait": method({ target: text, ...waitOptions }, async ({ target, until, timeout_ms }, context) => {
    const pane = getAgent(context.session, target);
    const agent = await waitFor(context, pane, { until, timeoutMs: timeout_ms, transient: true });
    return { type: "agent_info", agent };
  }),

  "agent.prompt": method({ target: text, text, wait: optional(z.object(waitOptions)) }, async (params, context) => {
    const { session } = context;
    const { target, wait } = params;
    if (!params.text) throw new HerdrError("empty_agent_prompt", "the prompt is empty");
    const pane = wait ? getAgent(session, target) : session.agent(target);
    if (pane.state === "blocked" && session.traits.refusesBlockedPrompt) {
      throw new HerdrError("agent_blocked", `agent ${target} is blocked`);
    }
    if (!pane.agent || (pane.launch && pane.launch.phase !== "ready")) throw notReady(target);

    let agent = agentInfo(session, pane);
    pane.terminal.write(pane.terminal.asPaste(params.text));
    const entered = sleep(timing.enterDelay).then(() => pane.terminal.write("\r"));
    if (session.traits.promptAwaitsEnter) await entered;
    if (wait) agent = await awaitTurn(context, pane, agent, { until: wait.until, timeoutMs: wait.timeout_ms });
    return { type: "agent_prompted", agent };
  }),
};

async function awaitTurn(context: Context, pane: Pane, prompted: AgentInfo, wait: Wait): Promise<AgentInfo> {
  const after = prompted.state_change_seq;
  if (prompted.agent_status === "working") return waitFor(context, pane, { ...wait, after });
  const { timeoutMs = Number.POSITIVE_INFINITY, until } = wait;
  const deadline = Date.now() + timeoutMs;
  const reacted = await waitFor(context, pane, {
    until: context.session.traits.promptAwaitsEnter ? ["working", "blocked"] : agentStatuses,
    after,
    timeoutMs: Math.min(timeoutMs, timing.promptEffect),
    timeoutCode: timeoutMs > timing.promptEffect ? "agent_prompt_stalled" : "timeout",
  });
  if (until.includes(reacted.agent_status)) return reacted;
  return waitFor(context, pane, { until, timeoutMs: deadline - Date.now() });
}

async function waitFor({ session, signal }: Context, pane: Pane, wait: Wait): Promise<AgentInfo> {
  const { until, after = -1, timeoutMs = Number.POSITIVE_INFINITY } = wait;
  const deadline = Date.now() + timeoutMs;
  const initial = agentInfo(session, pane);
  const since = session.events.seq;
  const gone = new HerdrError("agent_not_running", "the agent has left its pane");
  for (;;) {
    let passed: AgentStatus | undefined;
    for (const { event, data } of session.events.after(since)) {
      if (data.previous_pane_id === initial.pane_id) throw gone;
      if (data.pane_id !== initial.pane_id) continue;
      if (event === "pane_closed" || event === "pane_exited") throw gone;
      if (data.final_status) {
        // An exit reads as a finished turn, in the agent's record from before it.
        const status = until.includes(data.final_status) ? data.final_status : passed;
        if (status) return { ...initial, agent_status: status };
        throw gone;
      }
      if (wait.transient && data.agent_status && until.includes(data.agent_status)) passed = data.agent_status;
    }
    const current = agentInfo(session, pane);
    if (passed) return { ...current, agent_status: passed };
    if (until.includes(current.agent_status) && current.state_change_seq > after) return current;
    if (Date.now() >= deadline) {
      // A closed tab emits no pane event, so a wait learns of it only here.
      if (!session.agentPanes.includes(pane)) throw gone;
      throw new HerdrError(wait.timeoutCode ?? "timeout", "the agent did not reach the status in time");
    }
    await sleep(timing.eventTick, undefined, { signal });
  }
}
