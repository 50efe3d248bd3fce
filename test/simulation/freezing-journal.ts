import { isDeepStrictEqual } from "node:util";
import { Journal } from "../../src/journal/journal.ts";

/** Later states share parts of a stored one, which are not written again. A step that changes such a part throws. */
export class FreezingJournal extends Journal {
  override record(...args: Parameters<Journal["record"]>): void {
    const [, state] = args;
    freeze(state);
    super.record(...args);
    if (!isDeepStrictEqual(this.state(state.run), JSON.parse(JSON.stringify(state))))
      throw new Error("the journal does not hold the state that was stored");
  }
}

function freeze(value: unknown): void {
  if (typeof value === "object" && value !== null && !Object.isFrozen(value))
    Object.values(Object.freeze(value)).forEach(freeze);
}
