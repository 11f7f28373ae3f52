import t from "tap";
import { playTurns, turnsOf } from "#pawl/trials/night.js";

/** `script` gives each play's grade, or "not reset". */
async function night(policies, rounds, script) {
  const [results, resets] = [[], []];
  let plays = 0;
  const station = {
    async play(turn, keep) {
      const grade = script(turn, plays++);
      if (grade === "not reset") return grade;
      keep({ grade, why: "no answer" });
    },
  };
  const halt = await playTurns(turnsOf(policies, rounds), {
    station,
    maxFaults: 3,
    onResult: (turn, { grade }) => results.push({ ...turn, grade }),
    onFailedReset: (turn) => resets.push(turn),
  }).catch((error) => error);
  return { halt, results, resets };
}

t.test("each round has every policy once, and none always goes first", (t) => {
  const turns = turnsOf(2, 50);
  const firsts = turns.filter((_, index) => index % 2 === 0);
  t.ok(firsts.every(({ round, policy }, i) => round === i + 1 && turns[2 * i + 1].policy === 1 - policy));
  const led = firsts.filter(({ policy }) => policy === 0).length;
  t.ok(led > 15 && led < 35, `${led} of 50`);
  t.same(turnsOf(2, 10), turns.slice(0, 20), "more trials keep the order so far");
  t.end();
});

t.test("failures are no faults, and a sound trial ends a row of faults", async (t) => {
  const grades = ["failed", "unknown", "failed", "error", "not reset", "unaided", "error", "error", "failed"];
  const { halt, results, resets } = await night(1, 8, (_, play) => grades[play]);
  t.same([halt, results.length, resets], [undefined, 8, [{ policy: 0, round: 5 }]]);
});

t.test("a cell that is never reset runs no trial", async (t) => {
  const { halt, results, resets } = await night(2, 5, () => "not reset");
  t.match(halt, { reason: "faults", message: /3 faults came in a row.*not reset/ });
  t.same([results.length, resets.length], [0, 3]);
});

t.test("one dead server among sound ones halts the trials too", async (t) => {
  const { halt, results } = await night(3, 20, ({ policy }) => (policy === 1 ? "error" : "unaided"));
  t.equal(halt.reason, "faults");
  t.equal(results.filter(({ grade }) => grade === "error").length, 3);
});
