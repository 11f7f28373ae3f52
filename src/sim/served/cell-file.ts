// The files with which Pawl drives the served cell.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Document, visit } from "yaml";
import { messageOf, Refusal } from "../../core/errors.js";
import { MAX_OPENING_METRES } from "../arm.js";
import { CAMERAS } from "../cameras.js";
import type { CellSettings } from "../settings.js";
import { servedUrdf } from "./description.js";
import { cameraTopics, FINGER_JOINT, OUTPUTS, type Service, TOOL, TOPICS } from "./names.js";

const SEARCH_AREA = ["minMetres", "maxMetres", "marginMetres", "smallestMetres"] as const;

export type Described = CellSettings &
  Readonly<Record<"objects" | "places", object>> & {
    readonly perception: Readonly<Record<(typeof SEARCH_AREA)[number], unknown>>;
  };

const URDF_FILE = "served-arm.urdf";

const pick = <T extends object>(from: T, ...keys: (keyof T)[]) =>
  Object.fromEntries(keys.map((key) => [key, from[key]]));

function gripperOf({ gripper }: Service): object | undefined {
  if (gripper === "bridge") return undefined;
  return {
    ...(gripper === "joint" ? { driver: "armJoint" } : { topic: TOPICS.gripper }),
    joint: FINGER_JOINT,
    openPosition: MAX_OPENING_METRES / 2,
    closedPosition: 0,
  };
}

function cellOf(settings: Described, service: Service, policy: { preset: string; url: string }): object {
  const { robot, limits, workspace, objects, places, embedded } = settings;
  const { output } = service;
  const { node, topic } = OUTPUTS[output];
  const cameras = CAMERAS.map(({ name, mount, pose }) => {
    const { depthTopic, ...topics } = cameraTopics(name);
    const placed = { mount, positionMetres: pose.position, rotation: pose.rotation };
    return [name, { ...placed, ...topics, ...(embedded.depth && { depthTopic }) }];
  });
  return {
    cell: { kind: "ros" },
    robot: {
      urdf: URDF_FILE,
      tipLink: TOOL,
      ...pick(robot, "toolRadiusMetres", "handRadiusMetres", "handSetBackMetres"),
      ...pick(robot, "wristRadiusMetres", "elbowRadiusMetres"),
    },
    limits: {
      ...pick(limits, "speedScale", "jointVelocityRadPerS", "jointAccelerationRadPerS2", "jointJerkRadPerS3"),
      ...pick(limits, "toolSpeedMetresPerS", "forceNewtons"),
    },
    workspace,
    gripper: { maxOpeningMetres: MAX_OPENING_METRES },
    policy,
    ros: {
      // The simulator shares Pawl's computer, and may be kept waiting there.
      ...(service.clock === "sim" && { useSimTime: true, clockTimeoutSeconds: 30 }),
      startTimeoutSeconds: 60,
      joints: { topic: TOPICS.joints, reliability: "reliable", effortIsTorque: embedded.effort },
      wrench: embedded.wrench ? { topic: TOPICS.wrench, frame: "base" } : undefined,
      arm: {
        output,
        topic,
        ...(!topic.startsWith(`${node}/`) && { node }),
        ...(output.startsWith("servo") && { controlledLink: TOOL }),
      },
      gripper: gripperOf(service),
    },
    cameras: Object.fromEntries(cameras),
    perception: pick(settings.perception, ...SEARCH_AREA),
    objects,
    places,
  };
}

function yamlOf(value: object, comment: string): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  document.commentBefore = comment;
  visit(document, {
    Seq(_, list) {
      list.flow = true;
    },
  });
  return document.toString({ flowCollectionPadding: false, lineWidth: 0 });
}

/**
 * Writes the cell file, with the arm's URDF and the stand-in's preset beside it. It throws a `Refusal` rather than
 * replace a file that says something else.
 */
export function writeCell(file: string, settings: Described, service: Service, policyUrl: string): void {
  const preset = `scripted-${settings.policy.preset}.yaml`;
  const shipped = readFileSync(
    new URL(`../../../config/presets/${settings.policy.preset}.yaml`, import.meta.url),
    "utf8",
  );
  const cell = cellOf(settings, service, { preset, url: policyUrl });
  // The cell file comes last, so that whoever waits for it finds the others there.
  const texts = new Map([
    [join(dirname(file), URDF_FILE), servedUrdf()],
    [
      join(dirname(file), preset),
      shipped.replace(/^standIn: .*$/m, "# For `pawl sim` only. Never point it at a real arm."),
    ],
    [file, yamlOf(cell, ` The robot that \`pawl sim --output ${service.output}\` serves. See docs/embedded-cell.md.`)],
  ]);
  try {
    const other = [...texts].find(([path, text]) => existsSync(path) && readFileSync(path, "utf8") !== text)?.[0];
    if (other) throw new Error(`${other} is there already, and says something else`);
    mkdirSync(dirname(file), { recursive: true });
    for (const [path, text] of texts) writeFileSync(path, text);
  } catch (error) {
    const next = "Give --write-cell another place, or leave it out to keep what is there.";
    throw new Refusal("cannotWrite", `The cell file was not written: ${messageOf(error)}. ${next}`);
  }
}
