import { ORIGIN } from "../../core/effects.js";
import { distance, type Pose, rotate } from "../../core/geometry.js";
import { arrived, CLOSED_METRES, type Hand, type Intent, OPEN_METRES, raised, straightTo } from "./motion.js";
import { type Errand, readPrompt } from "./prompt.js";
import type { Aim, Sight } from "./sight.js";
import { StrokeRun } from "./stroke.js";

const LIFT_METRES = 0.12;
/** What is to be put back is first lifted this far. */
const SHOWN_METRES = 0.08;
const TRAVEL_HEIGHT_METRES = { empty: 0.11, loaded: 0.14, toStroke: 0.13 };
/** The tool stops this far above a cube's centre, and a little higher to let go, so that it presses on nothing. */
const ABOVE_METRES = { grasp: 0.003, release: 0.007 };

type Stage =
  | { readonly name: "reach" }
  | { readonly name: "close" | "carry" | "open" | "retreat"; readonly anchor: Aim; readonly lifted?: boolean }
  | { readonly name: "stroke"; readonly run: StrokeRun; readonly errand: Errand };

function here({ position, rotation }: Pose): Aim {
  const [x, y] = rotate(rotation, [-1, 0, 0]);
  return { position, yaw: Math.atan2(y, x) };
}

/**
 * A scripted stand-in for a policy, for one connection. It changes stage only on what it observes, never because a
 * row was planned. Unless it is `retrying`, closed fingers mean "holding" and opened ones mean "done".
 */
export class Script {
  readonly #sight: Sight;
  readonly #retrying: boolean;
  #prompt: string | undefined;
  #errands: Errand[] = [];
  #stage: Stage = { name: "reach" };

  constructor(sight: Sight, retrying: boolean) {
    this.#sight = sight;
    this.#retrying = retrying;
  }

  decide(prompt: string, hand: Hand): Intent {
    if (prompt !== this.#prompt) this.#errands = readPrompt(prompt);
    this.#prompt = prompt;
    return this.#act(hand);
  }

  #act(hand: Hand): Intent {
    const stage = this.#stage;
    const { tool, openingMetres } = hand;
    switch (stage.name) {
      case "reach":
        return this.#reach(hand);
      case "close":
        if (openingMetres < CLOSED_METRES) return this.#enter({ ...stage, name: "carry" }, hand);
        if (distance(tool.position, stage.anchor.position) > 0.02) return this.#enter({ name: "reach" }, hand);
        return { move: straightTo(stage.anchor), closed: true };
      case "carry":
        if (!stage.lifted && tool.position[2] - stage.anchor.position[2] > SHOWN_METRES) {
          return this.#enter({ ...stage, lifted: true }, hand);
        }
        return this.#carry(hand, stage.anchor, stage.lifted);
      case "stroke": {
        const intent = stage.run.next(hand);
        if (intent) return intent;
        if (!this.#retrying || this.#isDone(stage.errand)) this.#drop(stage.errand);
        return this.#enter({ name: "retreat", anchor: stage.run.end }, hand);
      }
      case "open":
        if (openingMetres > OPEN_METRES) return this.#enter({ ...stage, name: "retreat" }, hand);
        return { move: straightTo(stage.anchor), closed: false };
      case "retreat": {
        const top = raised(stage.anchor, Math.min(LIFT_METRES, Math.max(0, 0.2 - stage.anchor.position[2])));
        if (tool.position[2] > top.position[2] - 0.05 && this.#errand()) return this.#enter({ name: "reach" }, hand);
        return { move: straightTo(top), closed: false };
      }
    }
  }

  #enter(stage: Stage, hand: Hand): Intent {
    this.#stage = stage;
    return this.#act(hand);
  }

  #errand(): Errand | undefined {
    if (!this.#retrying) return this.#errands[0];
    return this.#errands.find((errand) => !this.#isDone(errand));
  }

  /** A drawer need not be opened for what is in it already. */
  #isDone({ verb, subject, target }: Errand): boolean {
    if (verb === "push") return this.#sight.isAt(subject, target ?? "");
    if (verb === undefined) return target !== undefined && this.#sight.isSeated(subject, target);
    const contents = verb === "open" ? this.#errands.filter((errand) => errand.target === subject) : [];
    return this.#sight.isSlid(verb) || (contents.length > 0 && contents.every((errand) => this.#isDone(errand)));
  }

  /** For good: what a later errand undoes must not be done again. */
  #drop(errand: Errand): void {
    this.#errands = this.#errands.filter((other) => other !== errand);
  }

  #approach(hand: Hand, errand: Errand): Intent {
    const stroke = this.#sight.stroke(errand);
    if (!stroke) return { move: undefined, closed: hand.openingMetres < CLOSED_METRES };
    if (arrived(hand.tool, stroke.from))
      return this.#enter({ name: "stroke", run: new StrokeRun(stroke), errand }, hand);
    return { move: { ...stroke.from, travelHeight: TRAVEL_HEIGHT_METRES.toStroke }, closed: !stroke.grips };
  }

  #reach(hand: Hand): Intent {
    const { tool, openingMetres } = hand;
    const errand = this.#errand();
    if (errand?.verb) return this.#approach(hand, errand);
    const closed = openingMetres < CLOSED_METRES;
    if (closed && this.#sight.onHandle?.()) return this.#enter({ name: "open", anchor: here(tool) }, hand);
    if (closed && (errand ?? this.#errands[0])) {
      // It did not close them itself, so it cannot know how far they have risen: it assumes a grasp on the table.
      const drop = Math.min(LIFT_METRES, Math.max(0, tool.position[2] - 0.023));
      return this.#enter({ name: "carry", anchor: raised(here(tool), -drop) }, hand);
    }
    const cube = errand && this.#sight.grasp(errand.subject);
    if (!cube) return { move: undefined, closed };
    const aim = raised(cube, ABOVE_METRES.grasp);
    if (arrived(tool, aim)) return this.#enter({ name: "close", anchor: aim }, hand);
    const travelHeight = Math.max(TRAVEL_HEIGHT_METRES.empty, aim.position[2] + 0.06);
    return { move: { ...aim, travelHeight }, closed: false };
  }

  #carry(hand: Hand, anchor: Aim, lifted = false): Intent {
    const { tool, openingMetres } = hand;
    if (openingMetres > OPEN_METRES) return this.#enter({ name: "reach" }, hand);
    const errand = this.#retrying ? (this.#inHand(tool) ?? this.#errand()) : this.#errands[0];
    const risen = tool.position[2] - anchor.position[2];
    if (this.#retrying && !this.#inHand(tool) && (risen > 0.03 || openingMetres < 0.01)) {
      return this.#enter({ name: "open", anchor: here(tool) }, hand);
    }
    const target = errand?.verb || (errand?.target === ORIGIN && !lifted) ? undefined : errand?.target;
    const seat = errand && target && this.#sight.seat(errand.subject, target, raised(anchor, -ABOVE_METRES.grasp));
    if (!seat) return { move: straightTo(raised(anchor, LIFT_METRES)), closed: true };
    const aim = raised(seat, ABOVE_METRES.release);
    if (!arrived(tool, aim)) return { move: { ...aim, travelHeight: TRAVEL_HEIGHT_METRES.loaded }, closed: true };
    if (!this.#retrying || target === ORIGIN) this.#drop(errand);
    return this.#enter({ name: "open", anchor: aim }, hand);
  }

  #inHand(tool: Pose): Errand | undefined {
    const near = (cube: Aim | undefined) => cube !== undefined && distance(cube.position, tool.position) < 0.025;
    const candidates = [this.#errand(), ...this.#errands];
    return candidates.find((errand) => errand && !errand.verb && near(this.#sight.grasp(errand.subject)));
  }
}
