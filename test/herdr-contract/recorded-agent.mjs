import play from "./script.mjs";

export const minWorkingMs = 0;

/** Acts as the recorded agents did: a prompt in argv ends unseen or asks for permission, and a typed one takes a while. */
export default async function playRecorded(turn) {
  if (turn.prompt === "make a file") await play({ ...turn, prompt: "ask, then hold" });
  else if (!turn.argv.includes(turn.prompt)) await play({ ...turn, prompt: "hold" });
}
