// Replaces one stage of the finder, with a chooser that knows things by their height.
import { type Chooser, Pawl } from "pawl";

const HEIGHT_METRES = new Map([
  ["block", 0.04],
  ["bottle", 0.15],
]);

const byHeight: Chooser = {
  label: "height",
  knows: (name) => HEIGHT_METRES.has(name),
  choose: async (name, _frame, proposals) =>
    proposals
      .map(({ solid }, index) => {
        // A chooser that cannot say must throw: an empty list means that the thing is not there.
        if (solid === undefined) throw new Error("a proposal has no depth");
        return { index, score: 1 - Math.abs((2 * solid.halfMetres[2]) / (HEIGHT_METRES.get(name) ?? 0) - 1) };
      })
      .filter(({ score }) => score > 0.8)
      .sort((a, b) => b.score - a.score),
};

const pawl = await Pawl.open({ stages: { chooser: byHeight } });
try {
  for (const name of ["the left block", "bottle"]) {
    const grounding = await pawl.find(name);
    const detail = grounding.answer === "found" ? grounding.thing.box.centre.map((x) => x.toFixed(2)) : grounding.why;
    console.log(`${name}: ${grounding.answer}, ${detail}`);
  }
} finally {
  await pawl.close();
}
