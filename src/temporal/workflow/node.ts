import { CancellationScope, getExternalWorkflowHandle } from "@temporalio/workflow";
import { type Message, type NodeJob, workflowId } from "../protocol.ts";
import { failed, onQueue } from "./activities.ts";

/** Holds one node's activity. An activity of the graph's own would not outlive the graph's continuing as new. */
export async function node(job: NodeJob): Promise<void> {
  const { id, serial, queue, run } = job;
  const input = await onQueue(queue)
    .runNode(job)
    .catch((error: unknown) => (CancellationScope.current().consideredCancelled ? undefined : failed(id, error)));
  const message: Message = { is: "returned", id, serial, input };
  await CancellationScope.nonCancellable(() => getExternalWorkflowHandle(workflowId(run)).signal("message", message));
}
