import { messageOf, UsageError } from "../../system/errors.ts";
import { type Answer, GRAPH_QUEUE, type Memory, workflowId } from "../protocol.ts";
import { type Link, type Server, WorkflowGone } from "../sdk.ts";
import { sdkPackage, settingsFor } from "./packages.ts";

const CALL_MS = 20_000;
const QUERY_MS = 8000;

export async function connect(server: Server, identity: string): Promise<Link> {
  const { Client, Connection, WorkflowNotFoundError } = sdkPackage("client");
  const { namespace, options } = settingsFor(server);
  const connection = Connection.lazy({ ...options, connectTimeout: 5000 });
  const within = <T>(ms: number, call: () => Promise<T>) => connection.withDeadline(Date.now() + ms, call);
  try {
    await connection.ensureConnected();
    await within(CALL_MS, () => connection.workflowService.describeNamespace({ namespace }));
  } catch (error) {
    await connection.close();
    // The SDK's own message is the same for a wrong key as for a server that is down.
    const cause = (error as Error).cause ?? error;
    throw new UsageError(
      `cannot use the namespace ${namespace} of the Temporal server at ${server.address}: ${messageOf(cause)}`,
    );
  }
  const { workflow } = new Client({ connection, namespace, identity });
  const handle = (run: string) => workflow.getHandle(workflowId(run));

  async function since(run: string, version: number): Promise<Memory | null> {
    const gone = (how: string) =>
      new WorkflowGone(`the workflow of run ${run} ${how}; its work is under refs/herdr-loop/${run}/ on its remote`);
    const { status } = await within(CALL_MS, () => handle(run).describe()).catch((error: unknown) => {
      throw error instanceof WorkflowNotFoundError ? gone("is no longer on the server") : error;
    });
    // A result needs no worker, as a query does.
    if (status.name === "COMPLETED") return handle(run).result();
    if (status.name !== "RUNNING" && status.name !== "CONTINUED_AS_NEW") throw gone(`is ${status.name.toLowerCase()}`);
    return within(QUERY_MS, () => handle(run).query<Memory | null, [number]>("since", version)).catch(() => {
      throw new Error(`no worker answers; start one with: herdr-loop worker --temporal ${server.address}`);
    });
  }

  return {
    namespace,
    since,
    async start(start) {
      const options = { workflowId: workflowId(start.run), taskQueue: GRAPH_QUEUE, args: [start] };
      await within(CALL_MS, () => workflow.start("graph", options));
    },
    send: (run, message) => within(CALL_MS, () => handle(run).signal("message", message)),
    direct: (run, child, command) =>
      within(CALL_MS, () => handle(run).executeUpdate<Answer, [string, unknown]>("direct", { args: [child, command] })),
    closed: (run) =>
      handle(run)
        .result()
        .catch(() => {}),
    wants: (run, effect) => within(QUERY_MS, () => handle(run).query<boolean, [string]>("wants", effect)),
    close: () => connection.close(),
  };
}
