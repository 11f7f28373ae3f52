// Examines a live cell. Its ROS node has no publisher to the arm or the gripper, so it cannot move either.

import { ROLES } from "../../models/vision/protocol.js";
import type { Description } from "../../robot/description/description.js";
import { hearUrdf, readArm } from "../../robot/ros/arm.js";
import type { PartReport } from "../../robot/ros/examine.js";
import type { RosNode } from "../../robot/ros/node.js";
import { openRosNode } from "../../robot/ros/rclnodejs.js";
import { RosCell } from "../../robot/ros/ros-cell.js";
import type { Config } from "../config/schema.js";
import { createLog } from "../log.js";
import { openCell } from "../open-cell.js";
import { within } from "../survey/listen.js";
import { allPassed, type Check, failed, passed } from "./check.js";
import { checkGraph } from "./graph.js";
import { checkHead } from "./head.js";
import { checkLive, orRefusal } from "./live.js";
import { checkModel } from "./models.js";
import type { Training } from "./pictures.js";
import { checkVision } from "./vision.js";

export interface Examination {
  /** How long to listen to each topic. */
  readonly seconds: number;
  readonly training: Training;
}

/** The graph's checks that say the same as a part's own report, and say it better. */
const SAID_BY: Readonly<Record<string, RegExp>> = {
  clock: /^clock/,
  joints: /^(clock|joints|wrench)/,
  cameras: /^(clock|camera|depth)/,
};

function checkPart({ part, refusals, missing }: PartReport, earlier: readonly Check[]): Check[] {
  const said = earlier.filter(({ name }) => SAID_BY[part]?.test(name));
  const lines = [...new Set([...refusals.map(({ message }) => message), ...missing])];
  if (lines.length === 0) return said.length > 0 ? [] : [passed(part, "It is ready.")];
  return said.some(({ ok }) => !ok) ? [] : [failed(part, lines.join(" "), "")];
}

/** A servo arm's joints, commands and gripper share one port, and it reports for all three as the joints. */
const asOneBus = (reports: readonly PartReport[]): PartReport[] =>
  reports
    .filter(({ part }) => part !== "arm" && part !== "gripper")
    .map((report) => (report.part === "joints" ? { ...report, part: "arm" } : report));

const FRESH_SECONDS = 1;
const NOT_A_SHADOWS = ["safety", "arm", "gripper"];

function partsOf({ task, serial }: Config, reports: readonly PartReport[]): readonly PartReport[] {
  if (task.shadow) return reports.filter(({ part }) => !NOT_A_SHADOWS.includes(part));
  return serial.arm.driver ? asOneBus(reports) : reports;
}

/** The other topics are compared with the joints, so nothing else shows that these trail /clock. */
async function checkAge({ clock, reflex }: RosCell, { ros, limits }: Config): Promise<Check[]> {
  const age = (): number => clock.now() - (reflex.body()?.observedAt ?? clock.now());
  if (await within(FRESH_SECONDS, () => age() <= limits.sampleAgeSeconds)) return [];
  const found = `The samples on ${ros.joints.topic} are ${age().toFixed(2)} s old, which would stop a run.`;
  return [
    failed("joints.clock", found, "Give its driver the same use_sim_time as Pawl, and see that it keeps running."),
  ];
}

/** Closes the node. */
export async function examineRos(node: RosNode, config: Config, { seconds, training }: Examination): Promise<Check[]> {
  const warnings = new Set<string>();
  const warn = (text: string): void => void warnings.add(text);
  let cell: RosCell | undefined;
  let taken = false;
  try {
    node.spin();
    let description: Description | undefined;
    const checks = await orRefusal("description", async () => {
      ({ description } = readArm(config, await hearUrdf(node, config, warn)));
      const { joints, rootLink, tipLink } = description;
      return [passed("description", `The chain from ${rootLink} to ${tipLink} has ${joints.length} joints.`)];
    });
    await within(Number.POSITIVE_INFINITY, () => node.discovered);
    checks.push(...(await orRefusal("topics", () => checkGraph(node, config, description, seconds))));
    const urdf = description?.urdf;
    if (urdf === undefined || checks.at(-1)?.name === "topics") return checks;
    const parts = await orRefusal("cell", async () => {
      cell = await RosCell.on(node, config, warn, { mute: true, shadow: config.task.shadow, urdf });
      const reports = await cell.examine();
      const ofJoints = checks.filter(({ name }) => /^(clock|joints)/.test(name));
      if (allPassed(ofJoints) && !config.serial.arm.driver) checks.push(...(await checkAge(cell, config)));
      taken = reports.some(({ refusals }) => refusals.some(({ code }) => code === "armTaken"));
      return partsOf(config, reports).flatMap((report) => checkPart(report, checks));
    });
    // A server answers one call at a time, so the doctor's would make it late for whoever has the arm.
    const live = cell ? await checkLive(cell, config, training, { askPolicy: !taken }) : [];
    // A part that is lost also latches a stop, in the same words.
    const fresh = live.filter(({ advice }) => !parts.some((part) => !part.ok && advice.includes(part.advice)));
    return [...checks, ...parts, ...fresh, ...[...warnings].map((text) => passed("warning", "", text))];
  } finally {
    await (cell ?? node).close();
  }
}

async function examineCell(config: Config, examination: Examination): Promise<Check[]> {
  if (config.cell.kind === "ros")
    return examineRos(await openRosNode(`${config.ros.nodeName}_doctor`), config, examination);
  const { cell, simulator } = await openCell(config, createLog(config.log.level));
  try {
    await cell.start();
    return await checkLive(cell, config, examination.training, { standInUrl: simulator?.policyUrl });
  } finally {
    await cell.close();
  }
}

export async function examine(config: Config, examination: Examination): Promise<Check[]> {
  const checks = await examineCell(config, examination);
  for (const role of ["planner", "verifier", "agent"] as const)
    checks.push(...(await orRefusal(`models.${role}`, () => checkModel(role, config))));
  for (const role of ROLES) checks.push(...(await orRefusal(`vision.${role}`, () => checkVision(role, config))));
  checks.push(...(await orRefusal("head", () => checkHead(config))));
  return checks;
}
