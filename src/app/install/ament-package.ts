import { join } from "node:path";
import { RELEASE } from "../release.js";
import { forShell, type InstalledFile, MARK, markedXml, shippedPath, shippedText } from "./files.js";

const MANIFEST = `<?xml version="1.0"?>
<package format="3">
  <name>pawl</name>
  <version>${RELEASE}</version>
  <description>The daemon between a frozen robot policy and a real arm</description>
  <maintainer email="pawl@example.org">The Pawl project</maintainer>
  <license>Apache-2.0</license>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>lifecycle_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
</package>
`;

export const executableIn = (prefix: string): string => join(prefix, "lib/pawl/pawl");
export const setupIn = (prefix: string): string => join(prefix, "share/pawl/local_setup.sh");

/** The package runs this very Pawl and this very Node, since the addons are built for the pair. */
export function amentPackage(prefix: string, env: NodeJS.ProcessEnv): InstalledFile[] {
  const modules = env.NODE_PATH ? `export NODE_PATH=${forShell(env.NODE_PATH)}\n` : "";
  const command = [process.execPath, shippedPath("bin/pawl.js")].map(forShell).join(" ");
  const search = `export AMENT_PREFIX_PATH="$AMENT_PREFIX_PATH\${AMENT_PREFIX_PATH:+:}"${forShell(prefix)}`;
  return [
    { path: join(prefix, "share/ament_index/resource_index/packages/pawl"), text: "" },
    { path: join(prefix, "share/pawl/package.xml"), text: markedXml(MANIFEST) },
    {
      path: join(prefix, "share/pawl/launch/cell.launch.py"),
      text: `# ${MARK}\n${shippedText("launch/cell.launch.py")}`,
    },
    {
      path: setupIn(prefix),
      text: `# ${MARK}\ncase ":$AMENT_PREFIX_PATH:" in\n  *:${forShell(prefix)}:*) ;;\n  *) ${search} ;;\nesac\n`,
    },
    { path: executableIn(prefix), text: `#!/bin/sh\n# ${MARK}\n${modules}exec ${command} "$@"\n`, mode: 0o755 },
  ];
}
