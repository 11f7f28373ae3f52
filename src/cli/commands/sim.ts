import type { Command } from "commander";

export function addSim(_program: Command): void {}
