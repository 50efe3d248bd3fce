/** herdr's waits, in milliseconds. The shortened ones keep their order; herdr's own value is beside each. */
export const timing = {
  /** 100 */
  eventTick: 20,
  /** 300 to 500 */
  detectionTick: 60,
  /** 300: how long an idle that no rule shows must last before it ends a turn. */
  idleDebounce: 100,
  /** 300 */
  enterDelay: 150,
  /** 3000 */
  launchSettle: 1000,
  /** 3000. Counted from the agent's first output, so that a slow start on a busy machine cannot outlast it. */
  grace: 1000,
  /** 250 */
  signalGap: 100,
  // Not shortened: a loaded machine would run into them.
  silentGrace: 3000,
  promptEffect: 5000,
  requestRead: 5000,
};
