// The libraries that Pawl is measured and checked against, in a Python environment of their own.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const PINS = [
  "ruckig==0.19.4",
  "opencv-python-headless==4.11.0.86",
  "numpy==1.26.4",
  "openpi-client==0.1.2",
  "json-numpy==2.1.1",
  "fastapi==0.168.5",
  "uvicorn==0.58.0",
  "pyzmq==27.3.0",
  "msgpack-numpy==0.4.8",
  "vla-eval==0.8.0",
];

const venv = fileURLToPath(new URL("../.venv-bench", import.meta.url));
const python = `${venv}/bin/python`;
const receipt = `${venv}/pins.txt`;

/** The environment's interpreter, or undefined until `peerPython` has made it. */
export function installedPeerPython() {
  return existsSync(receipt) && readFileSync(receipt, "utf8") === PINS.join("\n") ? python : undefined;
}

/** The environment's interpreter; the first call installs the peers from PyPI. */
export function peerPython() {
  if (installedPeerPython()) return python;
  console.error(`Installing ${PINS.join(", ")} into .venv-bench`);
  const options = { stdio: ["ignore", process.stderr, process.stderr] };
  execFileSync("python3", ["-m", "venv", venv], options);
  execFileSync(python, ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", ...PINS], options);
  writeFileSync(receipt, PINS.join("\n"));
  return python;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) peerPython();
