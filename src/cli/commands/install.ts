import { existsSync, statSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import type { Command } from "commander";
import { loadConfig } from "../../app/config/load.js";
import { amentPackage, setupIn } from "../../app/install/ament-package.js";
import { forShell, installFiles, shippedPath } from "../../app/install/files.js";
import { pitfallsOf } from "../../app/install/pitfalls.js";
import { OWN_USER, type ServiceSettings, systemdService } from "../../app/install/systemd-service.js";
import { Refusal } from "../../core/errors.js";
import { finish } from "../common.js";

interface InstallFlags {
  readonly config?: string;
  readonly prefix: string;
  readonly root: string;
  readonly user: string;
  readonly rosSetup?: string;
  readonly service: boolean;
  readonly json?: boolean;
}

function absolute(flag: string, path: string): string {
  const full = resolve(path);
  if (path === "" || /\p{Cc}/u.test(full))
    throw new Refusal("badUsage", `${flag} must be a path with no line break or other control character.`);
  return full;
}

/** A workspace's script also sets up all that lies under it. */
function sourcedSetup({ COLCON_PREFIX_PATH, ROS_DISTRO }: NodeJS.ProcessEnv): string | undefined {
  const folders = [COLCON_PREFIX_PATH?.split(delimiter)[0], ROS_DISTRO && `/opt/ros/${ROS_DISTRO}`];
  return folders.flatMap((folder) => (folder ? join(folder, "setup.bash") : [])).find(existsSync);
}

function serviceSettings(flags: InstallFlags, prefix: string): ServiceSettings {
  const { user, rosSetup = sourcedSetup(process.env) } = flags;
  if (flags.config === undefined)
    throw new Refusal(
      "badUsage",
      "The service needs a cell. Give --config FILE, or --no-service for the package alone.",
    );
  const config = absolute("--config", flags.config);
  loadConfig(config);
  if (user === "root" || !/^[a-z_][\w.-]{0,30}$/i.test(user))
    throw new Refusal("badUsage", "--user must be the name of a user other than root.");
  if (rosSetup === undefined || !existsSync(rosSetup) || !statSync(rosSetup).isFile()) {
    throw new Refusal(
      "rosMissing",
      `${rosSetup ? `${rosSetup} is not a file` : "No ROS is sourced here"}. Name the setup.bash of your ROS or your workspace with --ros-setup.`,
    );
  }
  return { prefix, config, user, rosSetup: absolute("--ros-setup", rosSetup) };
}

function install(flags: InstallFlags): void {
  const { env } = process;
  const prefix = absolute("--prefix", flags.prefix);
  if (prefix.includes(delimiter))
    throw new Refusal("badUsage", `--prefix goes into AMENT_PREFIX_PATH, so it cannot have a "${delimiter}" in it.`);
  const service = flags.service ? serviceSettings(flags, prefix) : undefined;
  const files = [...amentPackage(prefix, env), ...(service ? systemdService(service, env) : [])];
  const needed = service ? [process.execPath, shippedPath("bin/pawl.js"), service.config, service.rosSetup] : [];
  const warnings = service ? pitfallsOf(service.user, needed, env) : [];
  const { written, kept } = installFiles(absolute("--root", flags.root), files);

  const config = flags.config === undefined ? "CELL_FILE" : forShell(resolve(flags.config));
  const launch = [`source ${forShell(setupIn(prefix))}`, `ros2 launch pawl cell.launch.py config:=${config}`];
  const addUser = service?.user === OWN_USER ? ["sudo systemd-sysusers pawl.conf"] : [];
  const enable = [...addUser, "sudo systemctl daemon-reload", "sudo systemctl enable --now pawl"];
  const steps = (heading: string, commands: string[]): string => ["", heading, ...commands].join("\n  ").trimStart();
  const lines = [
    ...written.map((path) => `wrote    ${path}`),
    ...kept.map((path) => `kept     ${path}`),
    ...warnings.map((text) => `warning  ${text}`),
    steps("To launch it:", launch),
    ...(service ? [steps("Or, to run it as a service:", enable)] : []),
  ];
  finish(flags, { written, kept, warnings }, lines.join("\n"));
}

export function addInstall(program: Command): void {
  program
    .command("install")
    .description("install the ament package and the systemd unit; starts nothing")
    .option("--config <file>", "the cell that the service runs; it stays where it is")
    .option("--prefix <dir>", "where the ament package goes", "/usr/local")
    .option("--root <dir>", "write everything under this folder, as for a system image", "/")
    .option("--user <name>", "who the service runs as", OWN_USER)
    .option("--ros-setup <file>", "the setup.bash that the service sources; without it, this shell's")
    .option("--no-service", "only the ament package")
    .option("--json", "print exactly one JSON document")
    .action(install);
}
