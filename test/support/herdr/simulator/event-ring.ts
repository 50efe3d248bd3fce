import type { EventData, HerdrEvent } from "../wire.ts";

const CAPACITY = 512;

export interface RingEvent extends HerdrEvent {
  seq: number;
}

/** The one buffer that every subscription and wait reads, each from its own position. */
export class EventRing {
  /** The newest event's number. */
  seq = 0;
  /** The number of the newest event that has fallen out. */
  lostThrough = 0;
  #events: RingEvent[] = [];

  emit(event: string, data: EventData): void {
    this.#events.push({ seq: ++this.seq, event, data: { type: event, ...data } });
    if (this.#events.length > CAPACITY) this.lostThrough = this.#events.shift()?.seq ?? 0;
  }

  after(seq: number): RingEvent[] {
    return this.#events.filter((event) => event.seq > seq);
  }

  /** As if more events than the ring holds had arrived at once, none of a kind that anyone reads. */
  overflow(): void {
    this.#events = [];
    this.lostThrough = ++this.seq;
  }
}
