// What each safety topic is called, and what its values mean.
import { installedReader } from "./installed-type.js";
import type { SafetySettings } from "./settings.js";
import type { Hazard, SignalSpec } from "./signal.js";

const BOOL = "std_msgs/msg/Bool";
const FRANKA_STATE = "franka_msgs/msg/FrankaRobotState";
const CDR_HEADER_BYTES = 4;
const FRANKA_SILENCE_SECONDS = 1;
export const FRANKA_REFLEX = 4;

const emergency = (detail: string): Hazard => ({ code: "emergencyStop", detail });
const stopped = (detail: string): Hazard => ({ code: "robotStopped", detail });

/** A UR only pauses its program, and would finish the old motion. */
const RESTART = "Stop the robot's program and start it afresh; do not continue it.";

/** By the constants of ur_dashboard_msgs/SafetyMode. Null where the arm may move. */
const UR_MODES: Readonly<Record<number, Hazard | null>> = {
  1: null,
  2: null,
  3: stopped(`reports a protective stop. ${RESTART}`),
  4: stopped("reports recovery mode."),
  5: stopped("reports a safeguard stop."),
  6: emergency(`reports the system's emergency stop. ${RESTART}`),
  7: emergency(`reports the robot's emergency stop. ${RESTART}`),
  8: stopped("reports a safety violation."),
  9: stopped("reports a safety fault."),
  12: stopped("reports a safeguard stop in automatic mode."),
  13: stopped("reports that the enabling device is not held."),
};

/** By the constants of FrankaRobotState. */
const FRANKA_MODES: Readonly<Record<number, Hazard | null>> = {
  1: null,
  2: null,
  3: stopped("reports that the arm is guided by hand."),
  [FRANKA_REFLEX]: stopped("reports a reflex. Clearing the stop calls its error recovery."),
  5: emergency("reports the user stop."),
  6: stopped("reports that error recovery is under way."),
};

const byMode =
  (modes: typeof UR_MODES): SignalSpec["judge"] =>
  (mode) =>
    modes[mode] === null ? undefined : (modes[mode] ?? stopped(`reports mode ${mode}, which is not one for motion.`));

/** For a message that is one `bool` or one `uint8`. */
const onlyByte = (bytes: Buffer): number => bytes.readUInt8(CDR_HEADER_BYTES);

const under = (node: string, name: string): string => `${node.replace(/\/$/, "")}/${name}`;

export function buttonTopics({ emergencyStopTopic, pressedValue, heartbeatSeconds }: SafetySettings): SignalSpec[] {
  if (emergencyStopTopic === undefined) return [];
  return [
    {
      key: "ros.safety.emergencyStopTopic",
      topic: emergencyStopTopic,
      type: BOOL,
      lost: "emergencyStop",
      heartbeatSeconds,
      read: onlyByte,
      judge: (value) => (Boolean(value) === pressedValue ? emergency(`is ${pressedValue}.`) : undefined),
    },
  ];
}

export function urTopics({ node = "/io_and_status_controller" }: SafetySettings): SignalSpec[] {
  const both = { key: "ros.safety.node", lost: "robotStopped", read: onlyByte } as const;
  const idle = stopped("is false. Start the External Control program.");
  return [
    { ...both, topic: under(node, "safety_mode"), type: "ur_dashboard_msgs/msg/SafetyMode", judge: byMode(UR_MODES) },
    { ...both, topic: under(node, "robot_program_running"), type: BOOL, judge: (runs) => (runs ? undefined : idle) },
  ];
}

/** Throws a `Refusal` if franka_msgs is not installed. */
export const frankaTopic = ({ node = "/franka_robot_state_broadcaster" }: SafetySettings): SignalSpec => ({
  key: "ros.safety.node",
  topic: under(node, "robot_state"),
  type: FRANKA_STATE,
  lost: "robotStopped",
  heartbeatSeconds: FRANKA_SILENCE_SECONDS,
  fast: true,
  read: installedReader(FRANKA_STATE, "robot_mode"),
  judge: byMode(FRANKA_MODES),
});
