import t from "tap";
import { formatEffect } from "#pawl/core/effects.js";
import { Random } from "#pawl/core/random.js";
import { otherTexts } from "#pawl/learn/looks/labelling.js";
import { Truth } from "#pawl/learn/truth-file.js";

t.test("with no simulator, a text is swapped only for one that the true effect rules out", async (t) => {
  const others = { truth: new Truth("absent.mcap"), things: ["red cup", "plate"], random: new Random(0, "texts") };
  const swaps = (effect) => {
    const moment = { kind: "look", subgoal: { text: "", effect }, after: {}, claims: [], verdict: "achieved" };
    return otherTexts(moment, others).map((other) => formatEffect(other.effect));
  };
  t.same(swaps({ kind: "held", subject: "red cup" }), ["held(plate)"]);
  for (const subject of ["Red Cup", "mug", "left cup"]) t.same(swaps({ kind: "held", subject }), [], subject);
  t.same(swaps({ kind: "on", subject: "mug", target: "plate" }), ["held(mug)"]);
  t.same(swaps({ kind: "turned_on", subject: "lamp" }), ["turned_off(lamp)"]);
  t.same(swaps({ kind: "until", subject: "Is it folded?" }), []);
});
