import type { Logger } from "pino";
import type { Cell } from "../core/cell.js";
import { Refusal } from "../core/errors.js";
import { readDescription } from "../robot/description/description.js";
import type { Driver } from "../robot/driver/driver.js";
import { DriverCell } from "../robot/driver/driver-cell.js";
import type { NativeReflex } from "../robot/reflex/native-reflex.js";
import type { EmbeddedCell } from "../sim/embedded-cell.js";
import type { Config } from "./config/schema.js";

export interface OpenCell {
  readonly cell: Cell & { readonly reflex: NativeReflex };
  /** The same cell, where it is the embedded one. */
  readonly simulator: EmbeddedCell | undefined;
  /** What tells it from another on the same computer. Journals are kept under it, so limits and thresholds are left out. */
  readonly identity: string;
}

/** Each kind is imported only when it is used: MuJoCo is slow to load, and ROS may be absent. */
export async function openCell(config: Config, log: Logger, driver?: Driver): Promise<OpenCell> {
  if ((config.cell.kind === "driver") !== (driver !== undefined)) {
    throw new Refusal("badConfig", "cell.kind: driver and a program's own driver go together. See docs/api.md.");
  }
  if (driver) {
    const { urdf, tipLink, rootLink } = config.robot;
    if (urdf === undefined || tipLink === undefined)
      throw new Refusal("badConfig", "State robot.urdf and robot.tipLink in the cell file.");
    const cell = new DriverCell(driver, readDescription(urdf, { tipLink, rootLink }), config);
    return { cell, simulator: undefined, identity: "a program's own driver" };
  }
  if (config.cell.kind === "ros") {
    const { RosCell } = await import("../robot/ros/ros-cell.js");
    const cell = await RosCell.create(config, (text) => log.warn(text), { shadow: config.task.shadow });
    const domain = Number(process.env.ROS_DOMAIN_ID ?? 0);
    const arm = config.task.shadow ? "as a shadow" : `arm ${config.ros.arm.topic ?? config.serial.arm.port}`;
    const identity = `ROS domain ${domain}, node ${cell.node.name}, ${arm}`;
    return { cell, simulator: undefined, identity };
  }
  const simulator = await (await import("../sim/embedded-cell.js")).EmbeddedCell.create(config);
  const { scene, seed } = config.embedded;
  return {
    cell: simulator,
    simulator,
    identity: `embedded, scene ${scene}, seed ${seed}${config.task.shadow ? ", as a shadow" : ""}`,
  };
}
