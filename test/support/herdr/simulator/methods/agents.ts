import { HerdrError } from "../../client.ts";
import { reconcileLaunch } from "../agent-state.ts";
import { encodeKeys } from "../keys.ts";
import { maybeCount, maybeText, method, ok, text, texts } from "../method.ts";
import type { Pane } from "../model.ts";
import { kinds } from "../recognise.ts";
import type { Session } from "../session.ts";
import { timing } from "../timing.ts";
import { agentInfo } from "../views.ts";

export const agentMethods = {
  "agent.start": method(
    { name: text, kind: text, pane_id: text, args: texts.default([]), timeout_ms: maybeCount },
    ({ name, kind, pane_id, args, timeout_ms = 30_000 }, { session }) => {
      checkName(session, name);
      if (!kinds.includes(kind)) throw new HerdrError("unsupported_agent_kind", `no agent kind ${kind}`);
      if (args.some((arg) => /\p{Cc}/u.test(arg))) {
        throw new HerdrError("invalid_agent_argument", "an argument holds a control character");
      }
      const pane = session.panes.find(({ id }) => id === pane_id);
      if (!pane) throw new HerdrError("agent_pane_not_found", `pane ${pane_id} not found`);
      if (pane.agent || pane.name || !pane.terminal.atShellPrompt) {
        throw new HerdrError("agent_pane_busy", `pane ${pane_id} is not at a shell prompt`);
      }
      if (timeout_ms <= 3000 || timeout_ms > 300_000) {
        throw new HerdrError("invalid_agent_timeout", "the timeout must be from 3001 to 300000 ms");
      }
      const now = Date.now();
      const argv = [kind, ...args];
      pane.name = name;
      pane.launch = { kind, phase: "pending", settlesAt: now + timing.launchSettle, deadline: now + timeout_ms };
      pane.terminal.runInShell(argv);
      return { type: "agent_started", agent: agentInfo(session, pane), argv };
    },
  ),

  "agent.get": method({ target: text }, ({ target }, { session }) => describe(session, getAgent(session, target))),

  "agent.list": method({}, (_, { session }) => ({
    type: "agent_list",
    agents: session.agentPanes.map((pane) => agentInfo(session, pane)),
  })),

  "agent.focus": method({ target: text }, ({ target }, { session }) => {
    const pane = session.agent(target);
    session.focus(pane.tab, pane);
    return describe(session, pane);
  }),

  "agent.rename": method({ target: text, name: maybeText }, ({ target, name }, { session }) => {
    const pane = session.agent(target);
    if (name !== undefined && name !== pane.name) checkName(session, name);
    pane.name = name;
    session.announceUpdate(pane);
    return describe(session, pane);
  }),

  "agent.send_keys": method({ target: text, keys: texts }, ({ target, keys }, { session }) => {
    const pane = session.agent(target);
    if (!pane.agent) throw notReady(target);
    pane.terminal.write(encodeKeys(keys));
    return ok;
  }),
};

/** The lookup of `agent.get` and of the waits, which also moves a launch on. */
export function getAgent(session: Session, target: string): Pane {
  const pane = session.agent(target);
  if (reconcileLaunch(pane)) session.announceUpdate(pane);
  return session.agent(target);
}

export function notReady(target: string): HerdrError {
  return new HerdrError("agent_not_ready", `agent ${target} is not ready for input`);
}

function describe(session: Session, pane: Pane): object {
  return { type: "agent_info", agent: agentInfo(session, pane) };
}

function checkName(session: Session, name: string): void {
  if (!/^[a-z][a-z0-9_-]{0,31}$/.test(name)) throw new HerdrError("invalid_agent_name", `bad agent name ${name}`);
  if (session.panes.some((pane) => pane.name === name)) throw new HerdrError("agent_name_taken", `${name} is in use`);
}
