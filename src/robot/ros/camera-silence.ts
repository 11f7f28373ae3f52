import type { Graph } from "./node.js";

/** Why a camera's topic may have sent nothing, by what the graph shows. */
export function silenceOf(graph: Graph, topic: string, type: string, reliable: boolean, camera: string): string {
  const publishers = graph.publishers(topic);
  const [first] = publishers;
  if (first === undefined) return "It has no publisher: check its name, and start the camera's driver.";
  if (publishers.every((publisher) => publisher.type !== type))
    return `It is a ${first.type}, not a ${type}: name another topic, or set cameras.${camera}.compressed.`;
  if (reliable && publishers.every((publisher) => !publisher.reliable))
    return `Its publisher is best effort: set cameras.${camera}.reliability to bestEffort.`;
  return `${first.node} offers it but does not publish: check that driver's log and the camera's cable.`;
}
