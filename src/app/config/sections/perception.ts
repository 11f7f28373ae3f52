import { boolean, choice, integer, number, optional, text, texts, type Values, vector } from "../fields.js";
import type { Problem } from "../read-section.js";

const corner = { min: -10, max: 10 };

export const perceptionSection = {
  minMetres: optional(
    vector({
      doc: "The low corner of the [search area](finding.md#none); z is not used. Without it, what the cameras face of the workspace.",
      ...corner,
    }),
  ),
  maxMetres: optional(vector({ doc: "Its high corner.", ...corner })),
  marginMetres: number({ doc: "A thing that is seen this far outside it still counts.", default: 0, min: 0, max: 2 }),
  cameras: optional(
    texts({ doc: "Those to look through, in order. Without it, the scene cameras with depth, or else the wrist's." }),
  ),
  patienceSeconds: number({ doc: "How long a search waits for a new frame.", default: 1, min: 0, max: 30 }),
  proposals: choice({
    doc: "From depth clusters, or from `vision.detector`.",
    of: ["depth", "detector"],
    default: "depth",
  }),
  masks: choice({ doc: "From depth, or from `vision.segmenter`.", of: ["depth", "segmenter"], default: "depth" }),
  query: text({ doc: "What the detector is asked for.", default: "object." }),
  boxThreshold: number({ doc: "The detector's least score for a box.", default: 0.3, min: 0, max: 1 }),
  textThreshold: number({ doc: "Its least score for a word.", default: 0.25, min: 0, max: 1 }),
  maxProposals: integer({ doc: "The most that the chooser is shown at a time.", default: 16, min: 1, max: 26 }),
  names: boolean({ doc: "Whether a search for anything asks the chooser which object each thing is.", default: true }),
  flattestMetres: number({ doc: "Anything flatter is part of the table.", default: 0.005, min: 0.001, max: 0.1 }),
  smallestMetres: number({
    doc: "The shortest side of any thing. Less hidden room than this does not stand in the way of `none`.",
    default: 0.02,
    min: 0.005,
    max: 0.3,
  }),
  largestMetres: number({ doc: "Anything with a longer side is no thing.", default: 0.3, min: 0.02, max: 1 }),
  gapMetres: number({ doc: "Surfaces that are nearer together are one thing.", default: 0.008, min: 0.001, max: 0.1 }),
  thingsHide: boolean({
    doc: "Whether `none` needs the room behind other things seen too, and for a name that behind a place's walls.",
    default: false,
  }),
  armRadiusMetres: number({
    doc: "What is this near the line through the arm's joints is the arm, with all that touches it.",
    default: 0.08,
    min: 0.01,
    max: 0.3,
  }),
  stageSeconds: number({
    doc: "How long, by the wall clock, a stage that [a program adds](api.md#finding-things) may take.",
    default: 30,
    min: 0.05,
    max: 600,
  }),
};

export function perceptionProblems(perception: Values<typeof perceptionSection>): Problem[] {
  const { minMetres: low, maxMetres: high, smallestMetres, largestMetres } = perception;
  const problems = [
    low && !high && ["maxMetres", "is missing. State both corners of the search area, or neither."],
    high && !low && ["minMetres", "is missing. State both corners of the search area, or neither."],
    low && high && !(low[0] < high[0] && low[1] < high[1]) && ["maxMetres", "must be above minMetres in x and y."],
    smallestMetres >= largestMetres && ["smallestMetres", "must be below perception.largestMetres."],
  ];
  return problems.flatMap((each) => (each ? [{ where: `perception.${each[0]}`, message: each[1] ?? "" }] : []));
}
