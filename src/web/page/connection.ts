import type { Message, Request } from "../protocol.ts";

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 3000;

/** Keeps a connection to the server, for ever. Gives a function that sends, and says whether it could. */
export function connect(on: { open(): void; lost(): void; message(message: Message): void }) {
  let socket: WebSocket;
  let retryMs = FIRST_RETRY_MS;
  const open = () => {
    socket = new WebSocket(`ws://${location.host}${location.pathname}live`);
    socket.onopen = () => {
      retryMs = FIRST_RETRY_MS;
      on.open();
    };
    socket.onmessage = ({ data }) => on.message(JSON.parse(data));
    socket.onclose = () => {
      on.lost();
      setTimeout(open, retryMs);
      retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
    };
  };
  open();
  return (request: Request): boolean => {
    if (socket.readyState !== WebSocket.OPEN) return false;
    socket.send(JSON.stringify(request));
    return true;
  };
}
