import type { Command } from "commander";

export function addCalibrateGripper(_calibrate: Command): void {}
