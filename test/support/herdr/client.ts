import { connect, type Socket } from "node:net";
import type { HerdrEvent, HerdrResponse } from "./wire.ts";

export class HerdrError extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

export interface EventStream {
  /** Everything received so far; the array grows. */
  events: HerdrEvent[];
  /** Settles when the connection ends, with the error that herdr sent last, if any. */
  closed: Promise<HerdrResponse["error"]>;
  close(): void;
}

export async function call<T>(path: string, method: string, params: object = {}): Promise<T> {
  const [response] = await exchange(path, `${JSON.stringify({ id: "test", method, params })}\n`);
  if (!response) throw new HerdrError("connection_closed", `herdr did not answer ${method}`);
  if (response.error) throw new HerdrError(response.error.code, response.error.message);
  return response.result as T;
}

/** Sends raw text, and resolves with every line received before herdr closed the connection. */
export function exchange(path: string, text: string): Promise<HerdrResponse[]> {
  const responses: HerdrResponse[] = [];
  const socket = open<HerdrResponse>(path, text, (response) => responses.push(response));
  return new Promise((resolve) => socket.on("close", () => resolve(responses)));
}

/** Resolves once herdr has acknowledged the subscriptions. */
export function subscribe(herdr: { socket: string }, subscriptions: object[]): Promise<EventStream> {
  const request = JSON.stringify({ id: "test", method: "events.subscribe", params: { subscriptions } });
  const events: HerdrEvent[] = [];
  let error: HerdrResponse["error"];
  return new Promise((resolve, reject) => {
    const socket = open<HerdrEvent | HerdrResponse>(herdr.socket, `${request}\n`, (message) => {
      if ("event" in message) events.push(message);
      else if (message.error) error = message.error;
      else resolve({ events, closed, close: () => socket.destroy() });
    });
    const closed: EventStream["closed"] = new Promise((settle) => socket.on("close", () => settle(error)));
    closed.then(() => reject(new HerdrError(error?.code ?? "connection_closed", error?.message ?? "no answer")));
  });
}

/** Writes without ending: herdr takes a half-close for a hang-up. A socket error shows as an early close. */
export function open<Message>(path: string, text: string, receive: (message: Message) => void): Socket {
  const socket = connect(path).setEncoding("utf8");
  let partial = "";
  socket.on("data", (chunk: string) => {
    const lines = (partial + chunk).split("\n");
    partial = lines.pop() ?? "";
    for (const line of lines) receive(JSON.parse(line) as Message);
  });
  socket.on("error", () => socket.destroy());
  socket.write(text);
  return socket;
}
