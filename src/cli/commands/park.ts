import type { Command } from "commander";
import { refuseKeptStop } from "../../app/kept-stop.js";
import { createLog } from "../../app/log.js";
import { openCell } from "../../app/open-cell.js";
import { Refusal } from "../../core/errors.js";
import { printable } from "../../core/words.js";
import type { RosCell } from "../../robot/ros/ros-cell.js";
import { withoutParking } from "../../robot/serial/settings.js";
import { addCommand, type CommonFlags, configFrom, EXIT, finish } from "../command.js";
import { onInterrupt } from "../signals.js";

export function addPark(program: Command): void {
  addCommand(program, "park", "move an SO-100/101 to its park under the guard, and release its torque").action(
    async (flags: CommonFlags) => {
      const config = configFrom(flags);
      const { driver, parkRadians } = config.serial.arm;
      if (config.cell.kind !== "ros" || driver === undefined || parkRadians === undefined) {
        throw new Refusal("badConfig", "Give --config a cell file with serial.arm.driver and serial.arm.parkRadians.");
      }
      if (config.task.shadow) throw new Refusal("badConfig", "Parking has to move the arm. Turn task.shadow off.");
      // The cell's safety topics count, but it needs no cameras, and a park that fails is not tried again on leaving.
      const opened = await openCell({ ...withoutParking(config), cameras: {} }, createLog(config.log.level));
      const cell = opened.cell as RosCell;
      const release = onInterrupt((signal) => {
        cell.reflex.raise("interrupted", signal);
        cell.tick();
        void cell.close();
      });
      try {
        refuseKeptStop(config, flags.out, opened.identity);
        await cell.start();
        const why = await cell.park();
        const text =
          why === undefined
            ? "The arm is parked, and its torque is off."
            : `The arm keeps its torque: ${printable(why)}`;
        const failed = cell.reflex.stop() ? EXIT.stopped : EXIT.notAchieved;
        finish(flags, { parked: why === undefined, cause: why }, text, why === undefined ? EXIT.done : failed);
      } finally {
        await cell.close();
        release();
      }
    },
  );
}
