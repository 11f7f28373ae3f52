import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { defaultJournalFile, Journal } from "#pawl/app/operator/journal.js";

const TOOL = { position: [0.5, 0.1, 0.03], rotation: { w: 0, x: 1, y: 0, z: 0 } };
const ENTRY = {
  stop: { code: "forceLimit", message: "The force is over its limit.", response: "stop" },
  grip: { openingMetres: 0.04 },
  recording: "/runs/a.mcap",
  task: {
    instruction: 'put the "rød" <cube> in the bin',
    subgoals: [
      { text: "pick up the cube", effect: { kind: "held", subject: "cube" } },
      { text: "place the cube in the bin", effect: { kind: "in", subject: "cube", target: "bin" } },
    ],
    bookmark: {
      pointer: 3,
      begun: true,
      placements: [{ subgoal: 1, tool: TOOL }],
      retries: [{ subgoal: 2, spent: 1 }],
      fingersClosed: true,
      gripMetres: 0.04,
      graspedAt: TOOL,
      letGoAt: undefined,
    },
  },
};

async function open(file, cell = "arm") {
  const warnings = [];
  return Object.assign(await Journal.open(file, cell, (text) => warnings.push(text)), { warnings });
}

async function written(file, entry) {
  const journal = await open(file);
  journal.keep({ recording: "an entry that is overtaken" });
  journal.keep(entry);
  await journal.close();
  return readFileSync(file, "utf8");
}

t.test("the last entry is what the next process finds", async (t) => {
  const file = join(t.testdir(), "new", "journal.json");
  await written(file, ENTRY);
  const journal = await open(file);
  t.same([journal.found, journal.warnings], [ENTRY, []]);
  await journal.close();
});

t.test("a file that cannot be used is reported and kept aside", async (t) => {
  const folder = t.testdir();
  const good = await written(join(folder, "good.json"), ENTRY);
  const cases = [
    [good.slice(0, 90), /not JSON/],
    ["", /not JSON/],
    ["[]", /no version/],
    [Buffer.from([0xff, 0xfe, 0]), /cannot be read/],
    [good.padEnd(2 ** 21), /cannot be read/],
    [good.replace('"version":2', '"version":3'), /has version 3, and this Pawl reads versions 1 and 2/],
    [good.replace('"arm"', '"left arm"'), /another cell's \(left arm\)/],
    [good.replace('"pointer":3', '"pointer":-1'), /task.pointer must be a whole number/],
    [good.replace('"held"', '"loved"'), /task.subgoals.0.effect.kind must be one of/],
    [good.replace("0.5,", "null,"), /position must be/],
    [good.replace("forceLimit", "bored"), /stop.code must be one of/],
  ];
  for (const [i, [content, message]] of cases.entries()) {
    const file = join(folder, `${i}.json`);
    writeFileSync(file, content);
    const journal = await open(file);
    if (message.source.includes("another cell")) t.same(journal.found, {});
    else t.has(journal.found, { stop: { response: "stop" }, grip: {}, task: undefined }, "it assumes the worst");
    t.match(journal.warnings, [message]);
    journal.keep(ENTRY);
    await journal.close();
    const aside = readdirSync(folder).find((name) => name.startsWith(`${i}.json.`));
    t.same(readFileSync(join(folder, aside)), Buffer.from(content));
  }
});

t.test("two daemons never share a journal, under any name for its folder", async (t) => {
  const folder = t.testdir({ real: {}, link: t.fixture("symlink", "real") });
  const first = await open(join(folder, "real", "journal.json"));
  await t.rejects(open(join(folder, "link", "journal.json"), "another"), { code: "journalTaken" });
  await first.close();
  await (await open(join(folder, "link", "journal.json"))).close();
  await t.rejects(open(join(folder, "real")), { code: "badConfig", message: /not a file/ });
  t.not(defaultJournalFile("runs", "left"), defaultJournalFile("runs", "right"));
});

t.test("a full disk is reported once, spoils nothing, and is caught up with", async (t) => {
  const file = join(t.testdir(), "journal.json");
  const before = await written(file, { stop: ENTRY.stop });
  const journal = await open(file);
  for (const recording of ["a", "b"]) {
    symlinkSync("/dev/full", `${file}.new`);
    journal.keep({ recording });
    do await journal.written();
    while (journal.warnings.length === 0 || existsSync(`${file}.new`));
  }
  t.match(journal.warnings, [/ENOSPC/]);
  t.same([journal.warnings.length, journal.behind, readFileSync(file, "utf8")], [1, true, before]);
  journal.keep(ENTRY);
  await journal.close();
  t.match([journal.warnings[1], JSON.parse(readFileSync(file, "utf8"))], [/written again/, { task: { pointer: 3 } }]);
});
