import * as z from "zod";
import { HerdrError } from "../../client.ts";
import { agentStatuses } from "../../wire.ts";
import { setState } from "../agent-state.ts";
import { lookForAgent } from "../detect.ts";
import { flag, maybeCount, maybeText, method, ok, text } from "../method.ts";
import type { Pane } from "../model.ts";
import type { Session } from "../session.ts";
import { statusData } from "../views.ts";

const DAY_MS = 86_400_000;
const metadata = z.object({
  pane_id: text,
  source: text,
  seq: maybeCount,
  ttl_ms: maybeCount,
  tokens: z.record(text, text.nullable()).default({}),
  title: maybeText,
  display_agent: maybeText,
  state_labels: z.record(text, text).default({}),
  clear_title: flag,
  clear_display_agent: flag,
  clear_state_labels: flag,
});
type Metadata = z.output<typeof metadata>;

export const reportMethods = {
  "pane.report_metadata": method(metadata.shape, (report, { session }) => {
    const pane = session.pane(report.pane_id);
    checkMetadata(report);
    if (report.seq !== undefined) {
      if (report.seq <= (pane.metadataSeqs.get(report.source) ?? -1)) return ok;
      pane.metadataSeqs.set(report.source, report.seq);
    }
    patchTokens(session, pane, report);
    patchPresentation(session, pane, report);
    return ok;
  }),

  // Only a third party's report on a recognised agent; herdr's own integrations and sessions are not simulated.
  "pane.report_agent": method(
    { pane_id: text, source: text, agent: text, state: z.enum(["idle", "working", "blocked", "unknown"]) },
    ({ pane_id, agent, state }, { session }) => {
      const pane = session.pane(pane_id);
      if (!pane.agent) lookForAgent(session, pane);
      if (pane.agent?.kind !== agent) return ok;
      pane.agent.reported = state;
      setState(session, pane, state);
      return ok;
    },
  ),

  "pane.clear_agent_authority": method({ pane_id: text }, ({ pane_id }, { session }) => {
    const { agent } = session.pane(pane_id);
    if (agent) agent.reported = undefined;
    return ok;
  }),
};

export function expireTokens(session: Session, pane: Pane): void {
  replaceTokens(session, pane, new Map([...pane.tokens].filter(([, { expiresAt }]) => expiresAt > Date.now())));
}

function checkMetadata(report: Metadata): void {
  const keys = Object.keys(report.tokens);
  const labels = Object.keys(report.state_labels);
  const sets = [report.title !== undefined, report.display_agent !== undefined, labels.length > 0];
  const clears = [report.clear_title, report.clear_display_agent, report.clear_state_labels];
  const empty = keys.length === 0 && ![...sets, ...clears].includes(true);
  const faults = {
    invalid_metadata_source: !/^[\w:.-]{1,80}$/.test(report.source.trim()),
    invalid_metadata_token: keys.length > 16 || keys.some((key) => !/^[\w-]{1,32}$/.test(key)),
    invalid_metadata_ttl: report.ttl_ms === 0 || (report.ttl_ms ?? 0) > DAY_MS,
    invalid_state_label: labels.some((label) => !agentStatuses.some((status) => status === label)),
    invalid_metadata_request: empty || sets.some((set, field) => set && clears[field]),
  };
  for (const [code, found] of Object.entries(faults)) if (found) throw new HerdrError(code, code.replaceAll("_", " "));
}

function patchTokens(session: Session, pane: Pane, report: Metadata): void {
  const tokens = new Map(pane.tokens);
  const expiresAt = Date.now() + (report.ttl_ms ?? Number.POSITIVE_INFINITY);
  for (const [key, raw] of Object.entries(report.tokens)) {
    const value = raw?.trim().slice(0, 80);
    if (value) tokens.set(key, { value, expiresAt });
    else tokens.delete(key);
  }
  if (tokens.size > 32) throw new HerdrError("metadata_token_limit", "a pane holds at most 32 tokens");
  replaceTokens(session, pane, tokens);
}

function replaceTokens(session: Session, pane: Pane, tokens: Pane["tokens"]): void {
  if (JSON.stringify([...tokens]) === JSON.stringify([...pane.tokens])) return;
  pane.tokens = tokens;
  pane.revision++;
  session.announceUpdate(pane);
}

function patchPresentation(session: Session, pane: Pane, report: Metadata): void {
  const before = pane.presentation;
  const labels = Object.keys(report.state_labels).length > 0 ? report.state_labels : before.state_labels;
  pane.presentation = {
    title: report.clear_title ? undefined : (report.title ?? before.title),
    display_agent: report.clear_display_agent ? undefined : (report.display_agent ?? before.display_agent),
    state_labels: report.clear_state_labels ? undefined : labels,
  };
  if (JSON.stringify(pane.presentation) === JSON.stringify(before)) return;
  session.events.emit("pane_agent_status_changed", statusData(pane));
}
