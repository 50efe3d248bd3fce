import { timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";

export const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  "cross-origin-resource-policy": "same-origin",
  "cross-origin-opener-policy": "same-origin",
  "cache-control": "no-store",
};

/**
 * The path after the token, for a request that has the token and comes from the dashboard's own address. The token is
 * in the path because a cookie would also go to every other port, where agents run servers of their own.
 */
export function admit({ headers, url = "", socket }: IncomingMessage, token: string): string | undefined {
  const { host, origin } = headers;
  if (host !== `127.0.0.1:${socket.localPort}` && host !== `localhost:${socket.localPort}`) return undefined;
  if (origin !== undefined && origin !== `http://${host}`) return undefined;
  const expected = Buffer.from(`/${token}/`);
  const given = Buffer.from(url).subarray(0, expected.length);
  if (given.length !== expected.length || !timingSafeEqual(given, expected)) return undefined;
  return url.slice(expected.length).replace(/\?.*/s, "");
}
