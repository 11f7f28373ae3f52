import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import t from "tap";
import { pitfallsOf } from "#pawl/app/install/pitfalls.js";
import { LONG } from "../support/long.js";

const shipped = (name) => fileURLToPath(new URL(`../../${name}`, import.meta.url));
const AWKWARD = 'my cell\'s 100% $HOME "x" `y` \\z';
const UNIT = "etc/systemd/system/pawl.service";

function run(command, words, env = {}) {
  return spawnSync(command, words, { encoding: "utf8", env: { PATH: process.env.PATH, ...env } });
}

/** A cell, a stand-in for a ROS's setup.bash, and an empty root. */
function place(t) {
  const folder = t.testdir({ root: {}, [AWKWARD]: { "setup.bash": "echo sourced >&2\n" } });
  const [root, home] = [join(folder, "root"), join(folder, AWKWARD)];
  cpSync(shipped("test/robot/ros"), home, { recursive: true, filter: (path) => !path.endsWith(".js") });
  const cell = join(home, "cell.yaml");
  const flags = ["--root", root, "--config", cell, "--ros-setup", join(home, "setup.bash")];
  const install = (words, env) => {
    const { status, stdout } = run(process.execPath, [shipped("bin/pawl.js"), "install", "--json", ...words], env);
    return { status, ...JSON.parse(stdout) };
  };
  return { root, home, cell, flags, install, read: (path) => readFileSync(join(root, path), "utf8") };
}

t.test("it installs under a root, again over its own files, and keeps the user's", async (t) => {
  const { root, cell, flags, install, read } = place(t);
  const before = readFileSync(cell, "utf8");
  const first = install(flags, { ROS_DOMAIN_ID: "7", CYCLONEDDS_URI: '<A b="$c"/>', SECRET: "x" });
  t.match(first, { status: 0, kept: { length: 0 } });
  t.ok(first.written.every((path) => path.startsWith(`${root}/`) && existsSync(path)));
  t.equal(read("usr/local/share/ament_index/resource_index/packages/pawl"), "");
  t.match(read("usr/local/share/pawl/launch/cell.launch.py"), readFileSync(shipped("launch/cell.launch.py"), "utf8"));
  t.match(read("etc/sysusers.d/pawl.conf"), /^u pawl /m);
  t.same(read("etc/pawl/pawl.env").match(/^\w.*/gm), ['ROS_DOMAIN_ID="7"', 'CYCLONEDDS_URI="<A b=\\"\\$c\\"/>"']);
  t.equal(statSync(join(root, "etc/pawl/pawl.env")).mode & 0o777, 0o600);
  t.match(read(UNIT), String.raw`/my cell's 100%% $$HOME \"x\" ${"`y`"} \\z/cell.yaml" --out /var/lib/pawl $PAWL_ARGS`);

  writeFileSync(join(root, "etc/pawl/pawl.env"), "MINE=1\n");
  t.match(install([...flags, "--user", "robot"]), { status: 0, kept: [join(root, "etc/pawl/pawl.env")] });
  t.match(read(UNIT), /^User=robot$/m);
  t.notMatch(read("usr/local/libexec/pawl/service"), "udp-only");
  t.same([read("etc/pawl/pawl.env"), readFileSync(cell, "utf8")], ["MINE=1\n", before]);

  writeFileSync(join(root, UNIT), "[Service]\n");
  t.match(install([...flags, "--prefix", "/opt/other"]), { status: 2, error: { code: "fileInTheWay" } });
  t.same([read(UNIT), existsSync(join(root, "opt"))], ["[Service]\n", false]);
});

t.test("its scripts run from an awkward path, and systemd accepts its unit", async (t) => {
  const { root, home, flags, install } = place(t);
  // Under the root, the prefix is where the scripts expect it only once it has been copied there.
  const prefix = join(home, "prefix");
  t.equal(install([...flags, "--prefix", prefix]).status, 0);
  cpSync(join(root, prefix), prefix, { recursive: true });
  const service = run("bash", [join(prefix, "libexec/pawl/service"), "--help"]);
  t.match(service, { status: 0, stdout: /^Usage: pawl daemon/, stderr: "sourced\n" });
  const twice = ["-c", '. "$0"; . "$0"; printf %s "$AMENT_PREFIX_PATH"', join(prefix, "share/pawl/local_setup.sh")];
  t.equal(run("sh", twice, { AMENT_PREFIX_PATH: "/ros" }).stdout, `/ros:${prefix}`);

  const skip = run("systemd-analyze", ["--version"]).error ? "systemd-analyze is not installed" : false;
  t.test("systemd-analyze verify", { skip }, async (t) => {
    for (const unit of [join(root, UNIT), shipped("systemd/pawl.service")]) {
      const { status, stdout, stderr } = run("systemd-analyze", ["verify", "--recursive-errors=no", unit]);
      t.same([status, `${stdout}${stderr}`.match(/.*pawl\.service.*/g)], [0, null]);
    }
  });
});

t.test("bad flags are refused before anything is written", LONG, async (t) => {
  const { root, home, flags, install } = place(t);
  for (const [words, code] of [
    [["--root", root], "badUsage"],
    [flags.slice(0, 4), "rosMissing"],
    [[...flags, "--config", join(home, "arm.urdf")], "badConfig"],
    [[...flags, "--user", "root"], "badUsage"],
    [[...flags, "--user", "a\nExecStartPre=x"], "badUsage"],
    [[...flags, "--prefix", "/a\nb"], "badUsage"],
    [[...flags, "--prefix", "/a:b"], "badUsage"],
    [[...flags, "--root", join(home, "cell.yaml")], "cannotInstall"],
  ])
    t.match(install(words), { status: 2, error: { code } }, words.at(-1));
  t.same(readdirSync(root), []);
  t.equal(install(["--root", root, "--no-service"]).status, 0);
  t.same(readdirSync(root), ["usr"]);
});

t.test("it warns of what the service's own user could not reach", async (t) => {
  const closed = join(t.testdir(), "closed");
  mkdirSync(closed);
  chmodSync(closed, 0o750);
  writeFileSync(join(closed, "cell.yaml"), "");
  t.match(pitfallsOf("pawl", [join(closed, "cell.yaml")], {}, 1e7), [
    /closed is closed to other users|a \/tmp of its own/,
  ]);
  t.same(pitfallsOf("pawl", ["/bin/sh"], {}, 1e7), []);
  t.match(pitfallsOf("pawl", [], {}, 212992), [/rmem_max is 212992/]);
  t.match(pitfallsOf("pawl", [], { ROS_LOCALHOST_ONLY: "1" }, 1e7), [/shared memory/]);
  t.same(pitfallsOf("robot", [], { ROS_LOCALHOST_ONLY: "1" }, 212992), []);
});
