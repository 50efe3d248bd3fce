export type Version = "0.8.0" | "0.8.2" | "0.9.5";

export interface Traits {
  version: Version;
  protocol: number;
  /** A subscription to a global kind starts at the oldest event in the ring. */
  replays: boolean;
  /** Bursts arrive whole, and a subscriber that fell behind the ring gets `events_lost` and is closed. */
  reportsLostEvents: boolean;
  echoesIdInErrors: boolean;
  refusesBlockedPrompt: boolean;
  /** `agent.prompt` answers once Enter is sent, and its wait needs working or blocked. */
  promptAwaitsEnter: boolean;
  idleOnRecognition: boolean;
  keepsEarlyTitle: boolean;
  unmatchedCodexIsUnknown: boolean;
  hasCompletionSeq: boolean;
}

/** Only 0.8.2 is held to a real herdr; the others follow herdr's changelog and documentation. */
export function traitsOf(version: Version): Traits {
  const since09 = version === "0.9.5";
  return {
    version,
    protocol: { "0.8.0": 19, "0.8.2": 20, "0.9.5": 22 }[version],
    replays: !since09,
    reportsLostEvents: since09,
    echoesIdInErrors: since09,
    refusesBlockedPrompt: version !== "0.8.0",
    promptAwaitsEnter: since09,
    idleOnRecognition: version === "0.8.0",
    keepsEarlyTitle: since09,
    unmatchedCodexIsUnknown: since09,
    hasCompletionSeq: since09,
  };
}
