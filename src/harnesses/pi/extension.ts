/** Runs inside pi, for one launch, and appends its events to the slot's feed. */
import { appendFileSync } from "node:fs";

interface Event {
  message?: { role: string };
}

interface Pi {
  on(name: string, handler: (event: Event, context: { sessionManager: { getSessionId(): string } }) => void): void;
}

export default function reportToLoop(pi: Pi): void {
  const feed = process.env.HERDR_LOOP_FEED;
  if (!feed) return;
  const report = (event: unknown) => appendFileSync(feed, `${JSON.stringify(event)}\n`);
  pi.on("session_start", (_event, context) =>
    report({ type: "session_start", id: context.sessionManager.getSessionId() }),
  );
  pi.on("message_end", (event) => {
    if (event.message?.role !== "system") report(event);
  });
  for (const name of ["agent_settled", "ui_prompt_start", "ui_prompt_end"]) pi.on(name, report);
}
