import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { type AgentStatus, agentStatuses, type EventData, type HerdrEvent } from "../../wire.ts";
import { type Context, method, optional, text } from "../method.ts";
import type { Session } from "../session.ts";
import { timing } from "../timing.ts";
import { statusData } from "../views.ts";

const STATUS = "pane.agent_status_changed";
const globalKinds = Object.entries({
  workspace: ["created", "updated", "metadata_updated", "renamed", "moved", "reordered", "closed", "focused"],
  worktree: ["created", "opened", "removed"],
  tab: ["created", "closed", "focused", "renamed", "moved"],
  pane: ["created", "closed", "updated", "focused", "moved", "exited", "agent_detected"],
  layout: ["updated"],
}).flatMap(([subject, verbs]) => verbs.map((verb) => `${subject}.${verb}`));

const subscription = z.union([
  z.object({ type: z.literal(STATUS), pane_id: text, agent_status: optional(z.enum(agentStatuses)) }),
  z.object({ type: z.enum(globalKinds) }),
]);

/** Gives a subscription entry's next event, if it has one. */
type Entry = () => HerdrEvent | undefined;

export const eventMethods = {
  "events.subscribe": method({ subscriptions: z.array(subscription) }, ({ subscriptions }, context) => {
    const { session, id, send } = context;
    const entries: Entry[] = [];
    for (const [index, wanted] of subscriptions.entries()) {
      if (!("pane_id" in wanted)) entries.push(globalEntry(session, wanted.type.replace(".", "_")));
      else if (session.findPane(wanted.pane_id))
        entries.push(statusEntry(session, wanted.pane_id, wanted.agent_status));
      else {
        const error = { code: "pane_not_found", message: `pane ${wanted.pane_id} not found` };
        send({ id: session.traits.echoesIdInErrors ? id : `${id}:sub:${index}:probe`, error });
        return undefined;
      }
    }
    send({ id, result: { type: "subscription_started" } });
    return stream(context, entries);
  }),
};

async function stream({ id, session, controls, signal, send, hangUp }: Context, entries: Entry[]): Promise<undefined> {
  const { events, traits } = session;
  let readThrough = events.seq;
  const lost = () => traits.reportsLostEvents && events.lostThrough > readThrough;
  function deliver(limit: number): void {
    if (lost()) return;
    readThrough = events.seq;
    for (const next of entries) {
      for (let count = 0; count < limit; count++) {
        const event = next();
        if (!event) break;
        if (!controls.muted) send(event);
      }
    }
  }

  const handle = { drop: hangUp, flush: () => deliver(Number.POSITIVE_INFINITY) };
  controls.streams.add(handle);
  while (!signal.aborted && !lost()) {
    deliver(traits.reportsLostEvents ? Number.POSITIVE_INFINITY : 1);
    await sleep(timing.eventTick);
  }
  controls.streams.delete(handle);
  if (lost()) send({ id, error: { code: "events_lost", message: "the subscriber fell behind" } });
  return undefined;
}

function globalEntry({ events, traits }: Session, kind: string): Entry {
  let position = traits.replays ? 0 : events.seq;
  return () => {
    const next = events.after(position).find(({ event }) => event === kind);
    position = next?.seq ?? events.seq;
    return next && { event: next.event, data: next.data };
  };
}

/** Reads the ring, and samples the pane when the ring has nothing: that is how a move or `done` to `idle` shows. */
function statusEntry(session: Session, requestedId: string, filter?: AgentStatus): Entry {
  const pane = session.pane(requestedId);
  const paneId = pane.id;
  let position = session.events.seq;
  // With a filter, a status that already matches is news.
  let last = filter ? "" : fingerprint(statusData(pane));

  function take({ type: _, ...data }: EventData): HerdrEvent | undefined {
    last = fingerprint(data);
    return !filter || data.agent_status === filter ? { event: STATUS, data } : undefined;
  }

  return () => {
    for (const { seq, event, data } of session.events.after(position)) {
      position = seq;
      const taken = event === "pane_agent_status_changed" && data.pane_id === paneId && take(data);
      if (taken) return taken;
    }
    const sample = statusData(pane);
    return session.findPane(paneId) && fingerprint(sample) !== last ? take(sample) : undefined;
  };
}

function fingerprint({ agent_status, title, display_agent, state_labels }: EventData): string {
  return JSON.stringify([agent_status, title, display_agent, state_labels]);
}
