export { graph } from "./graph.ts";
export { node } from "./node.ts";
