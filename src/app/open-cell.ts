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
    return { cell: new DriverCell(driver, readDescription(urdf, { tipLink, rootLink }), config), simulator: undefined };
  }
  if (config.cell.kind === "ros") {
    const { RosCell } = await import("../robot/ros/ros-cell.js");
    return { cell: await RosCell.create(config, (text) => log.warn(text)), simulator: undefined };
  }
  const simulator = await (await import("../sim/embedded-cell.js")).EmbeddedCell.create(config);
  return { cell: simulator, simulator };
}
