import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createSecureServer, type ServerHttp2Stream } from "node:http2";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { which } from "../../src/system/which.ts";
import { until } from "../support/box.ts";
import { Cluster, canRun, decoded } from "./cluster.ts";

const KEY = "dummy-api-key";

/** Stands before the dev server, which has neither TLS nor keys, and passes on only the calls that carry the key. */
async function startGateway({ hub, address }: Cluster): Promise<{ address: string; cert: string }> {
  const [key, cert] = [join(hub.root, "key.pem"), join(hub.root, "cert.pem")];
  const extensions = ["subjectAltName=DNS:localhost", "basicConstraints=CA:FALSE"].flatMap((it) => ["-addext", it]);
  const request = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost".split(" ");
  execFileSync("openssl", [...request, ...extensions, "-keyout", key, "-out", cert], { stdio: "ignore" });
  const server = connect(`http://${address}`).on("error", () => {});
  const gateway = createSecureServer({ key: readFileSync(key), cert: readFileSync(cert) });
  gateway.on("stream", (stream: ServerHttp2Stream, headers) => {
    stream.on("error", () => {});
    if (headers.authorization !== `Bearer ${KEY}`) {
      const refusal = { "content-type": "application/grpc", "grpc-status": 16, "grpc-message": "wrong key" };
      return stream.respond(refusal, { endStream: true });
    }
    const call = server.request({ ...headers, ":scheme": "http" }).on("error", () => {});
    let trailers = {};
    call.on("trailers", (sent) => (trailers = sent));
    call.on("response", (response) => {
      if (stream.destroyed) return;
      const endStream = "grpc-status" in response;
      stream.respond(response, { endStream, waitForTrailers: !endStream });
      if (!endStream) call.pipe(stream).on("wantTrailers", () => stream.sendTrailers(trailers));
    });
    stream.on("close", () => call.close()).pipe(call);
  });
  await once(gateway.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    gateway.close();
    server.destroy();
  });
  return { address: `127.0.0.1:${(gateway.address() as AddressInfo).port}`, cert };
}

test.skipIf(!canRun || !which("openssl", process.env, "."))(
  "namespace, TLS and API key follow Temporal's variables, and the key reaches no agent or history (needs TEMPORAL_BIN, the SDK and openssl)",
  async () => {
    const cluster = new Cluster();
    onTestFinished(() => cluster.dispose());
    await cluster.startServer();
    await cluster.temporal("operator", "namespace", "create", "--namespace", "team");
    await until(() => cluster.temporal("workflow", "count", "--namespace", "team").catch(() => ""), "the namespace");
    const { address, cert } = await startGateway(cluster);
    const env = {
      TEMPORAL_NAMESPACE: "team",
      TEMPORAL_API_KEY: KEY,
      TEMPORAL_TLS_SERVER_CA_CERT_PATH: cert,
      TEMPORAL_TLS_SERVER_NAME: "localhost",
    };
    await cluster.worker("w1", "env > env.txt", ["--temporal", address], env);
    const graph = '[[slot]]\nname = "a"\nkind = "fake"\nprompt = "Go"\n[[node]]\nname = "a"\nslot = "a"\n';
    const box = cluster.machine("here", "true", { "graph.toml": graph });
    const run = (settings: Record<string, string>) =>
      box.start(["run", "graph.toml", "--json", ...cluster.flags, "--temporal", address], { env: settings }).done;

    const refused = await run({ ...env, TEMPORAL_API_KEY: "another" });
    expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("wrong key")]);
    const { json, stderr } = await run(env);
    expect(json.ok, stderr).toBe(true);
    const seen = box.git("show", `${json.branch}:env.txt`);
    const show = ["workflow", "show", "--namespace", "team", "-w", `herdr-loop-${json.run}`, "--output", "json"];
    const history = decoded(await cluster.temporal(...show));
    expect([seen, history]).toEqual([expect.stringContaining("MACHINE=w1"), expect.stringContaining(json.run)]);
    expect(seen + history).not.toContain(KEY);
  },
);
