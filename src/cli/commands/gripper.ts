import type { Command } from "commander";

export function addGripper(_program: Command): void {}
