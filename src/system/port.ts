import { type AddressInfo, createServer } from "node:net";

const given = new Set<number>();

/** A TCP port that nothing listens on, and that this process has not given out lately. */
export async function freePort(): Promise<number> {
  for (;;) {
    const server = createServer();
    await new Promise<void>((resolve, reject) => server.once("error", reject).listen(0, resolve));
    const { port } = server.address() as AddressInfo;
    server.close();
    if (given.size > 2000) given.clear();
    if (!given.has(port)) {
      given.add(port);
      return port;
    }
  }
}
