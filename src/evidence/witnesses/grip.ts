import { distance } from "../../core/geometry.js";
import { cannotTell, type Finding, found, type Look, millimetres, type Witness } from "../look.js";

function feel(look: Look): Finding {
  const { grip, observedAt, openingMetres, tool } = look.body();
  const held = look.effect.kind === "held";
  if (!held && grip !== "open" && distance(tool.position, look.since.tool.position) > look.thing.sizeMetres) {
    return cannotTell(look, "the fingers have gone on to something else");
  }
  const width = openingMetres === undefined ? "" : ` at ${millimetres(openingMetres)}`;
  if (grip === "open") return found(held ? "refutes" : "supports", observedAt, "the fingers are open");
  if (grip === "moving") return cannotTell(look, "the fingers are moving");
  if (grip === "unknown") {
    const why = `the gap${width} and what the gripper feels disagree, as on something thin`;
    return cannotTell(look, openingMetres === undefined ? "the gripper does not report its opening" : why);
  }
  if (grip === "holding") return found(held ? "supports" : "refutes", observedAt, `the fingers stopped${width}`);
  if (look.thing.thin) return cannotTell(look, `the ${look.thing.name} is too thin to feel`);
  return found(held ? "refutes" : "supports", observedAt, "the fingers closed on nothing");
}

/** Whether the fingers stop short of closed. The gate lets it veto, and never confirm. */
export const gripWitness: Witness = {
  name: "grip",
  able: ({ effect: { kind }, graspedAt }) =>
    ["held", "in", "on"].includes(kind) || (kind === "at" && graspedAt !== undefined),
  testify: async (look) => feel(look),
};
