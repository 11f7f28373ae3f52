import type { Box } from "../../core/geometry.js";
import { byName } from "../../core/names.js";
import { needsPolicy } from "../../core/skills.js";
import { workspaceProblems } from "../../robot/reflex/spec.js";
import { safetyProblems } from "../../robot/ros/safety/settings.js";
import { rosProblems } from "../../robot/ros/settings.js";
import { isMap } from "./fields.js";
import { policyUrlProblems } from "./preset-file.js";
import type { Problem } from "./read-section.js";
import type { Config } from "./schema.js";
import { choiceProblems } from "./sections/choice.js";
import { perceptionProblems } from "./sections/perception.js";
import { skillProblems } from "./sections/planner.js";
import { drawerProblems, placeProblems } from "./sections/things.js";

/** Their defaults suit the embedded cell, and nothing says that they suit a real one. */
export const STATED_ON_A_REAL_CELL = [
  "limits.jointVelocityRadPerS",
  "limits.toolSpeedMetresPerS",
  "workspace.minMetres",
  "workspace.maxMetres",
  "workspace.tableHeightMetres",
  "policy.preset",
];

function checkBox(where: string, { minMetres, maxMetres }: Box): Problem[] {
  if (minMetres.every((low, axis) => low < (maxMetres[axis] ?? low))) return [];
  return [{ where, message: "has no inside: each of minMetres must be below the same axis of maxMetres." }];
}

function checkNames({ objects, places }: Config): Problem[] {
  const seen: Record<string, string> = Object.create(null);
  const named = Object.entries({ objects, places }).flatMap(([section, entries]) =>
    Object.keys(entries).map((name) => ({ name, where: `${section}.${name}` })),
  );
  return named.flatMap(({ name, where }) => {
    const twin = byName(seen, name);
    seen[name] = where;
    return twin === undefined ? [] : [{ where, message: `has the same name as ${twin}. Rename one.` }];
  });
}

function checkStated(stated: unknown): Problem[] {
  const valueAt = (key: string): unknown =>
    key.split(".").reduce((map, name) => (isMap(map) ? map[name] : null), stated);
  return STATED_ON_A_REAL_CELL.filter((key) => valueAt(key) == null).map((where) => ({
    where,
    message: "is missing, and a real cell must state it. See docs/configuration.md.",
  }));
}

export function checkThings(config: Config): Problem[] {
  return [
    ...Object.entries(config.places).flatMap(([name, place]) => {
      const { minMetres, maxMetres } = place;
      const box = minMetres && maxMetres ? checkBox(`places.${name}`, { minMetres, maxMetres }) : [];
      const drawer = drawerProblems(`places.${name}`, place, config.objects, config.evidence);
      return [...placeProblems(`places.${name}`, place), ...box, ...drawer];
    }),
    ...Object.entries(config.objects)
      .filter(([, { colour, picture }]) => colour !== undefined && picture !== undefined)
      .map(([name]) => ({ where: `objects.${name}`, message: "has both a colour and a picture. Keep one." })),
    ...Object.entries(config.objects)
      .filter(([, { picture, otherPictures }]) => picture === undefined && otherPictures !== undefined)
      .map(([name]) => ({ where: `objects.${name}`, message: "has otherPictures but no picture. Move one there." })),
    ...checkNames(config),
  ];
}

/** What only a cell that drives its arm must state. */
const DRIVING = /^(policy\.preset|ros\.arm\.|ros\.gripper\.topic)/;

function checkShadow({ cell, ros, serial }: Config): Problem[] {
  const refusal = (why: string): Problem[] => [{ where: "task.shadow", message: `(--shadow) ${why}` }];
  if (cell.kind === "driver") return refusal("is not for a program's own driver. Use a ROS cell.");
  if (cell.kind === "embedded") return [];
  if (serial.arm.driver ?? serial.gripper.driver) {
    return refusal("cannot share a serial port with whatever drives the hardware. Watch that program's ROS topics.");
  }
  return ros.gripper.joint === undefined ? refusal("needs the measured fingers. Set ros.gripper.joint.") : [];
}

/** What no single key can show. */
export function crossCheck(config: Config, stated: unknown): Problem[] {
  const needless = needsPolicy(config.task.skill) ? undefined : "policy.preset";
  const problems = checkDriven(config, stated).filter(({ where }) => where !== needless);
  return config.task.shadow
    ? [...problems.filter(({ where }) => !DRIVING.test(where)), ...checkShadow(config)]
    : problems;
}

function checkDriven(config: Config, stated: unknown): Problem[] {
  return [
    ...checkThings(config),
    ...(config.policy.deadlineSeconds > config.limits.chunkAgeSeconds
      ? [
          {
            where: "policy.deadlineSeconds",
            message: "is above limits.chunkAgeSeconds, so the guard would refuse so late a chunk. Raise both.",
          },
        ]
      : []),
    ...(config.agent.embodiment === "droid" && config.agent.space !== "pose"
      ? [
          {
            where: "agent.space",
            message: "must be pose, as in DROID's layout. For joints, set agent.embodiment: cell.",
          },
        ]
      : []),
    ...perceptionProblems(config.perception),
    ...choiceProblems(config.choice),
    ...skillProblems(config.planner.skills),
    ...policyUrlProblems(config.policy),
    ...workspaceProblems(config.workspace),
    ...(config.cell.kind === "embedded" ? [] : checkStated(stated)),
    ...(config.cell.kind === "ros" ? [...rosProblems(config), ...safetyProblems(config.ros.safety)] : []),
  ];
}
