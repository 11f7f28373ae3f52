import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { refuseKeptStop } from "#pawl/app/kept-stop.js";
import { defaultJournalFile, Journal } from "#pawl/app/operator/journal.js";

const REAL = { cell: { kind: "ros" }, journal: {} };
const STOP = { code: "emergencyStop", response: "stop", message: "The button was pressed." };

t.test("a command is refused for just as long as the daemon's journal keeps a stop", async (t) => {
  const out = t.testdir();
  const file = defaultJournalFile(out, "left");
  const keep = async (entry) => {
    const journal = await Journal.open(file, "left", t.fail);
    journal.keep(entry);
    await journal.close();
  };
  const named = { ...REAL, journal: { file } };
  t.doesNotThrow(() => refuseKeptStop(REAL, out, "left"), "no journal");
  await keep({ stop: STOP });
  const refusal = { code: "stopped", message: /The button was pressed.*pawl ctl clear/ };
  t.throws(() => refuseKeptStop(REAL, out, "left"), refusal);
  t.throws(() => refuseKeptStop(named, join(out, "elsewhere"), "left"), refusal);
  t.doesNotThrow(() => refuseKeptStop(named, out, "right"), "another cell's");
  await keep({ grip: {} });
  t.doesNotThrow(() => refuseKeptStop(REAL, out, "left"), "cleared");
  writeFileSync(file, "{");
  t.throws(() => refuseKeptStop(REAL, out, "left"), { code: "stopped", message: /is damaged/ });
  rmSync(file);
  // Unlike a closed folder, a loop is closed to root too.
  symlinkSync(file, file);
  t.throws(() => refuseKeptStop(REAL, out, "left"), { code: "stopped", message: /cannot be read/ });
});
