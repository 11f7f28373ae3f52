import { join } from "node:path";
import { executableIn } from "./ament-package.js";
import { forShell, type InstalledFile, MARK, markedXml, shippedText } from "./files.js";

export const OWN_USER = "pawl";
/** What the service must share with the drivers to see them. */
const GRAPH_VARIABLES = [
  "ROS_DOMAIN_ID",
  "RMW_IMPLEMENTATION",
  "ROS_AUTOMATIC_DISCOVERY_RANGE",
  "ROS_LOCALHOST_ONLY",
  "ROS_STATIC_PEERS",
  "ROS_DISCOVERY_SERVER",
  "CYCLONEDDS_URI",
  "FASTRTPS_DEFAULT_PROFILES_FILE",
];

export interface ServiceSettings {
  readonly prefix: string;
  readonly config: string;
  /** The script that sets up ROS and any workspace. */
  readonly rosSetup: string;
  readonly user: string;
}

/** One word of `ExecStart=`, in which systemd would otherwise expand `%` and `$`. */
const forUnit = (word: string): string => `"${word.replace(/["\\]/g, "\\$&").replace(/[%$]/g, "$&$&")}"`;

function environmentFile(env: NodeJS.ProcessEnv): string {
  const shared = GRAPH_VARIABLES.flatMap((name) =>
    env[name] ? `${name}="${env[name].replace(/["\\$`]/g, "\\$&")}"\n` : [],
  );
  return (
    "# The environment of pawl.service. This file is yours: pawl install never changes it.\n" +
    "# The ROS variables must be the drivers' own. These are from the shell that first installed Pawl.\n" +
    `${shared.join("")}\n` +
    "# More words for `pawl daemon`.\n" +
    "#PAWL_ARGS=--ros-args -r __ns:=/left --params-file /etc/pawl/parameters.yaml\n"
  );
}

export function systemdService(
  { prefix, config, rosSetup, user }: ServiceSettings,
  env: NodeJS.ProcessEnv,
): InstalledFile[] {
  const script = join(prefix, "libexec/pawl/service");
  const profile = join(prefix, "share/pawl/udp-only.xml");
  const command = `/bin/bash ${forUnit(script)} --config ${forUnit(config)} --out /var/lib/pawl $PAWL_ARGS`;
  const unit = shippedText("systemd/pawl.service")
    .replace(/^ExecStart=.*$/m, () => `ExecStart=${command}`)
    .replace(/^User=.*$/m, `User=${user}`);
  const own = user === OWN_USER;
  const lines = [
    `# ${MARK}`,
    "# Node takes this shell's place, since systemd hears only the main process.",
    `source ${forShell(rosSetup)} || exit 2`,
    ...(own
      ? [`[[ $FASTRTPS_DEFAULT_PROFILES_FILE ]] || export FASTRTPS_DEFAULT_PROFILES_FILE=${forShell(profile)}`]
      : []),
    `exec ${forShell(executableIn(prefix))} daemon "$@"`,
  ];
  const files: InstalledFile[] = [
    { path: script, text: `${lines.join("\n")}\n` },
    { path: "/etc/systemd/system/pawl.service", text: `# ${MARK}\n# Change it with: systemctl edit pawl\n${unit}` },
    // It is the place for tokens, and systemd reads it as root.
    { path: "/etc/pawl/pawl.env", text: environmentFile(env), mode: 0o600, once: true },
  ];
  if (!own) return files;
  return [
    ...files,
    { path: profile, text: markedXml(shippedText("systemd/udp-only.xml")) },
    { path: "/etc/sysusers.d/pawl.conf", text: `# ${MARK}\nu ${OWN_USER} - "Pawl" /var/lib/pawl\n` },
  ];
}
