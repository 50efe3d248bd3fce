import { Journal } from "../../src/journal/journal.ts";

/** Later states share parts of a stored one, whose text is kept. A step that changes such a part throws here. */
export class FreezingJournal extends Journal {
  override record(...args: Parameters<Journal["record"]>): void {
    freeze(args[1]);
    super.record(...args);
  }
}

function freeze(value: unknown): void {
  if (typeof value === "object" && value !== null && !Object.isFrozen(value))
    Object.values(Object.freeze(value)).forEach(freeze);
}
