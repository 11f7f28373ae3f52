import type { Command } from "commander";
import { Refusal } from "../../core/errors.js";
import { printable } from "../../core/words.js";
import { RosCell } from "../../robot/ros/ros-cell.js";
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
      // The cell's safety topics count, but it needs no cameras, and a park that fails is not tried again on leaving.
      const serial = { ...config.serial, arm: { ...config.serial.arm, park: false } };
      const cell = await RosCell.create({ ...config, serial, cameras: {} }, (text) =>
        process.stderr.write(`${text}\n`),
      );
      const release = onInterrupt((signal) => {
        cell.reflex.raise("interrupted", signal);
        cell.tick();
        void cell.close();
      });
      try {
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
