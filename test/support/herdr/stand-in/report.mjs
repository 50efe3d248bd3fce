import { connect } from "node:net";

/** Overrides the screen's state in the herdr that hosts this pane; without a state, gives the screen back its say. */
export function report(agent, state) {
  const { HERDR_SOCKET_PATH: path, HERDR_PANE_ID: pane_id } = process.env;
  if (!path || !pane_id) return Promise.resolve();
  const method = state ? "pane.report_agent" : "pane.clear_agent_authority";
  const request = { id: "stand-in", method, params: { pane_id, source: "stand-in", agent, state } };
  return new Promise((resolve) => {
    const socket = connect(path).on("error", resolve).on("close", resolve).resume();
    socket.write(`${JSON.stringify(request)}\n`);
  });
}
