/** A graph's effects other than its nodes, done in a worker's clone by the local runtime's own code. */
import type { GraphInput } from "../../core/graph/state.ts";
import { withoutIdentity } from "../../harnesses/identity.ts";
import { realGraphWorld } from "../../runtime/graph/world.ts";
import { notify } from "../../runtime/notify.ts";
import { refOf } from "../../workspace/places.ts";
import { localised } from "../parcel.ts";
import type { Chore } from "../protocol.ts";
import type { Launch } from "./launches.ts";

export async function doChore(
  { plan, remote }: Launch,
  id: string,
  chore: Chore,
  isOver: boolean,
): Promise<GraphInput> {
  const { run } = plan;
  const world = realGraphWorld(plan, remote.repository);
  switch (chore.do) {
    case "notify":
      await notify(plan, chore.escalation, isOver, withoutIdentity(process.env));
      return { is: "done", effect: id };
    case "items":
      await remote.need(run, chore.from ? [chore.from.commit] : []);
      return { is: "listed", effect: id, items: await world.items(localised(chore, plan.checkout.root)) };
    case "merge": {
      const commits = chore.sources.map((work) => work.commit);
      await remote.need(run, commits);
      // These are the branches on which a person has settled a conflict.
      await remote.fetch(refOf(run, "heads", "loop"), "refs/heads/loop");
      const input = await world.merge(chore, id).catch(async (error: unknown) => {
        // The message may send the person to this ref.
        if (await remote.repository.resolve(refOf(run, id)))
          await remote.push([`+${refOf(run, id)}:${refOf(run, id)}`]);
        throw error;
      });
      // Named after the commit, so that two tries at one merge cannot overwrite each other.
      const commit = input.is === "merged" ? input.work.commit : input.commit;
      await remote.push([`${commit}:${refOf(run, "merges", commit)}`]);
      return input;
    }
    case "close":
      if (chore.work) {
        await remote.need(run, [chore.work.commit]);
        await remote.push([`${chore.work.commit}:${refOf(run, "result")}`]);
      }
      return { is: "closed", effect: id, ...(await world.close(chore)) };
  }
}
