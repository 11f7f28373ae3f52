// A recording starts from the reflex's memory, so a member that is left out of it would make a replay differ.
import t from "tap";
import { Random } from "#pawl/core/random.js";
import { NativeReflex } from "#pawl/robot/reflex/native-reflex.js";
import { ARM, HOME, poseRow, settingsWith } from "./rig.js";

const SIGNALS = { opening: true, effort: true, wrench: "base" };
const OUTPUTS = [
  { kind: "trajectory", followingTolerance: 0.1, signals: SIGNALS },
  { kind: "trajectory", followingTolerance: 0.1, signals: { ...SIGNALS, opening: false } },
  { kind: "setpoint", space: "joint", maxLead: 0.05, speedScale: 0.5, followingTolerance: 0.1, signals: SIGNALS },
  { kind: "setpoint", space: "cartesian", maxLead: 0.03, speedScale: 0.5, followingTolerance: 0.05, signals: SIGNALS },
];
const settings = settingsWith({ limits: { forceNewtons: 30 } });
const EFFECTS = [
  { kind: "held", subject: "a" },
  { kind: "in", subject: "a", target: "b" },
];

/** Drives one reflex at random. Whenever it can be saved, a twin is made of it, and must then do just the same. */
function play(seed) {
  const random = new Random(seed, "memory");
  const output = OUTPUTS[seed % OUTPUTS.length];
  const clock = { now: () => now };
  const arm = { joints: [...HOME], opening: 0.08, goal: 0.08, width: 0.03, force: 0, blocked: false };
  let [now, epoch, leased, twins] = [50, 0, true, 0];
  const make = () => {
    const reflex = new NativeReflex(ARM, settings, output, clock);
    const heard = [];
    reflex.onEvent(({ trigger, fault }) => heard.push(trigger ?? fault.code));
    reflex.tap({ ruling: (ruling) => heard.push(ruling) });
    return { reflex, heard };
  };
  const first = make();
  let both = [first];
  const each = (call) => both.map(({ reflex }) => call(reflex));
  const chance = (share) => random.between(0, 1) < share;
  const deeds = [
    () => {
      const { tool, joints } = first.reflex.body();
      const cartesian = chance(0.5);
      const values = (cartesian ? poseRow(tool) : joints).map((v, i) => v + (i < 3 ? random.between(-0.04, 0.04) : 0));
      const rows = [{ values, openingMetres: [undefined, 0, 0.08][Math.floor(random.between(0, 3))] }];
      const space = cartesian ? "cartesian" : "joint";
      epoch = first.reflex.binding.memory()?.["gate.epoch"][0] ?? epoch;
      each((reflex) => reflex.follow({ epoch, observedAt: now, startAt: now, stepSeconds: 0.3, space, rows }));
    },
    () => each((reflex) => reflex.clearStop()),
    () => chance(0.3) && each((reflex) => reflex.raise("interrupted", "a test")),
    () => each((reflex) => reflex.watch(1.5)),
    () => each((reflex) => reflex.carry(0.02)),
    () => chance(0.3) && each((reflex) => reflex.plan(EFFECTS)),
    () => {
      const claims = [
        {
          witness: chance(0.3) ? "person" : "geometry",
          stance: chance(0.7) ? "supports" : "refutes",
          observedAt: now - 0.3,
        },
      ];
      const subgoal = chance(0.5) ? 0 : 1;
      each((reflex) => reflex.judge(subgoal, epoch, claims));
    },
    () =>
      Object.assign(arm, {
        force: chance(0.5) ? 0 : random.between(0, 35),
        width: chance(0.5) ? 0 : 0.03,
        blocked: chance(0.1),
      }),
    () => {
      leased = chance(0.7);
    },
  ];

  for (let turn = 0; turn < 6000; turn++) {
    now += 0.005;
    if (leased) each((reflex) => reflex.renewLease());
    if (turn > 10 && chance(0.03)) deeds[chance(0.3) ? 0 : Math.floor(random.between(0, deeds.length))]();
    arm.opening += Math.max(-0.001, Math.min(0.001, Math.max(arm.goal, arm.width) - arm.opening));
    const noise = random.between(-1e-4, 1e-4);
    const [command] = each((reflex) => {
      const { sample } = reflex;
      sample.observedAt = now;
      sample.openingMetres = output.signals.opening ? arm.opening : undefined;
      sample.positions.set(arm.joints.map((joint) => joint + noise));
      sample.efforts.fill(arm.force / 5 + 100 * noise);
      sample.force.set([0, noise, -arm.force]);
      return reflex.step();
    });
    const shown = both.map(({ reflex, heard }) => {
      const { send, buffer, tailLength } = reflex.command;
      return JSON.stringify([send && [...buffer.subarray(0, 34 + 22 * tailLength)], reflex.body(), heard.splice(0)]);
    });
    if (shown.some((one) => one !== shown[0])) return { turn, shown };
    if (command.send && !arm.blocked) arm.joints = [...command.positions];
    if (command.send) arm.goal = command.openingMetres ?? arm.goal;

    const memory = chance(0.01) && first.reflex.binding.memory();
    if (memory) {
      both = [first, make()];
      both[1].reflex.binding.recall(memory);
      twins++;
    }
  }
  return { twins };
}

t.test("a reflex that is given another's memory does what that one does", async (t) => {
  let twins = 0;
  for (let seed = 0; seed < 12; seed++) {
    const result = play(seed);
    t.notOk(result.shown, `seed ${seed}`, result);
    twins += result.twins;
  }
  t.ok(twins > 200, `${twins} twins were tried`);
});

t.test("a memory from a file cannot index out of bounds", async (t) => {
  const reflex = new NativeReflex(ARM, settings, OUTPUTS[0], { now: () => 1 });
  reflex.binding.recall({ "trajectory.size": [1e9], "gate.subgoals": [-5], "gripper.phase": [Number.NaN], later: [1] });
  t.has(reflex.binding.memory(), { "trajectory.size": [16], "gate.subgoals": [0], "gripper.phase": [0] });
  t.throws(() => reflex.binding.recall({ "senses.place": [1] }), /wrong length/);
});
