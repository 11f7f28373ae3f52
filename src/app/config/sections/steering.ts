import { boolean, choice, number } from "../fields.js";

const metres = (doc: string, fallback: number, min = 0) => number({ doc, default: fallback, min, max: 2 });

export const steeringSection = {
  clearanceMetres: metres("How far above a thing's top the hand hovers.", 0.12, 0.02),
  hoverMetres: metres("The lowest that it hovers, above the table.", 0.3),
  wellPlacedMetres: metres("A hand that is over a thing and this near, seen from above, is not moved.", 0.08),
  settleRadians: number({
    doc: "The widest joint error at which the policy gets the arm. Raise it for a compliant arm.",
    default: 0.003,
    min: 0.0001,
    max: 0.5,
  }),
  settleSeconds: number({ doc: "How long the arm has to settle.", default: 2.5, min: 0.1, max: 60 }),
  placements: choice({
    doc: "When `steered` also carries a held thing to above its target: on a retry, always or never.",
    of: ["retry", "always", "never"],
    default: "retry",
  }),
  required: boolean({
    doc: "False lets the policy try from where the arm is, if `steered` cannot find or reach the thing.",
    default: true,
  }),
  travelMetres: metres("The lowest that a placement travels, above the table.", 0.4),
  overRimMetres: metres("How far above the target's rim it travels.", 0.25, 0.02),
  releaseMetres: metres("The highest above the rim that the hand lets go, unless the thing is too tall for that.", 0.1),
  gripDepthMetres: number({ doc: "How far below a thing's top it is grasped.", default: 0.02, min: 0, max: 0.3 }),
  fingerAxis: choice({ doc: "The tool's axis along which the fingers open.", of: ["x", "y"], default: "y" }),
};
