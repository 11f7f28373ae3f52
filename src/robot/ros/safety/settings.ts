import type { SettingProblem } from "../../parts.js";

export const SAFETY_DRIVERS = ["none", "ur", "franka"] as const;

/** The config's `ros.safety`, which documents each key. */
export interface SafetySettings {
  readonly emergencyStopTopic: string | undefined;
  readonly pressedValue: boolean;
  readonly heartbeatSeconds: number | undefined;
  readonly driver: (typeof SAFETY_DRIVERS)[number];
  readonly node: string | undefined;
  readonly recoveryAction: string | undefined;
}

export const NO_SAFETY: SafetySettings = {
  emergencyStopTopic: undefined,
  pressedValue: true,
  heartbeatSeconds: undefined,
  driver: "none",
  node: undefined,
  recoveryAction: undefined,
};

/** A key that does nothing would leave its owner believing in a stop that is not there. */
export function safetyProblems(safety: SafetySettings): SettingProblem[] {
  const { emergencyStopTopic, pressedValue, heartbeatSeconds, driver, node, recoveryAction } = safety;
  const unused = (key: string, isSo: boolean, needs: string): SettingProblem[] =>
    isSo ? [{ where: `ros.safety.${key}`, message: `does nothing without ${needs}. State that, or remove it.` }] : [];
  const noButton = emergencyStopTopic === undefined;
  return [
    ...unused("pressedValue", noButton && !pressedValue, "ros.safety.emergencyStopTopic"),
    ...unused("heartbeatSeconds", noButton && heartbeatSeconds !== undefined, "ros.safety.emergencyStopTopic"),
    ...unused("node", driver === "none" && node !== undefined, "ros.safety.driver"),
    ...unused("recoveryAction", driver !== "franka" && recoveryAction !== undefined, "ros.safety.driver: franka"),
  ];
}
