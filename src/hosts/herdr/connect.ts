/** herdr sleeps for 100 ms if a new connection has no bytes yet, and it looks within about a tenth of a millisecond. */
import { writeSync } from "node:fs";
import { connect, type Socket } from "node:net";

const MOST_CONNECTS = 64;
const STDERR = 2;

const preemptions = () => process.resourceUsage().involuntaryContextSwitches;

/** Connects, and sends `request` exactly once, if possible before herdr has looked. */
export function connectWith(path: string, request: Buffer): Socket {
  // An empty write, because code that has to be compiled or fetched first loses the race.
  writeAtOnce(STDERR, request.subarray(0, 0));
  for (let attempt = 1; ; attempt++) {
    const before = preemptions();
    const socket: Socket & { _handle?: { fd: number } } = connect(path);
    const fd = socket._handle?.fd ?? -1;
    if (preemptions() === before || attempt === MOST_CONNECTS) {
      const written = writeAtOnce(fd, request);
      // Never `end`: herdr takes a half-close for hanging up.
      if (written < request.length) socket.write(request.subarray(written));
      return socket;
    }
    // The kernel gave our core to the thread that `connect` woke. Nothing has been sent, so another connection will do.
    socket.on("error", () => {}).destroy();
  }
}

/** Node holds a write back until the next turn of its loop, but a Unix socket is connected as soon as `connect` returns. */
function writeAtOnce(fd: number, bytes: Buffer): number {
  try {
    return writeSync(fd, bytes);
  } catch {
    return 0;
  }
}
