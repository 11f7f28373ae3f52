// A target has `draw(dice)`, which makes an input, and `check(input)`, which says whether it was accepted. A refusal
// of the parser's own kind is an answer; whatever else `check` throws is a finding.
import { Dice } from "./mutators.js";

export const TARGETS = ["messages", "images", "serial", "arrays", "urdf", "workflow", "instruction"];

/** The exit code of a run that has printed its findings. A sanitizer exits with 1. */
export const FOUND = 20;

export const loadTarget = (name) => import(`./targets/${name}.js`);

/** Each case has a stream of its own, so that its number is enough to run it again. */
export const inputOf = (target, seed, number) => target.draw(new Dice(seed, `case ${number}`));
