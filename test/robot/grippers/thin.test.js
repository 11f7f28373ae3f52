import t from "tap";
import { CLEAN, episode } from "../../support/episode.js";

const grips = [];

/** The reflex is told of a gap of 1 mm in place of the cube's, and that the gripper detects something there. */
function thin({ cell: { reflex } }) {
  const step = reflex.step.bind(reflex);
  reflex.step = () => {
    const { sample } = reflex;
    const gap = sample.openingMetres;
    if (reflex.body()?.gripperCommand === "closed" && gap > 0.01 && gap < 0.06) {
      sample.openingMetres = 0.001;
      sample.grip[1] = 1;
    }
    return step();
  };
  reflex.onEvent(({ trigger }) => trigger === "closed" && grips.push(reflex.body().grip));
}

t.test("the cameras judge a thing that is only felt, though nobody marked it thin", async (t) => {
  t.has(await episode({}, { prepare: thin }), { outcome: "achieved", truth: { ...CLEAN, success: true } });
  t.same(grips, ["unknown"]);
});
