import { add, distance, type Pose, rotate } from "../../core/geometry.js";
import { angleLeft, type Move } from "./motion.js";
import { type Errand, readPrompt } from "./prompt.js";
import type { Aim, Sight } from "./sight.js";

export interface Hand {
  readonly tool: Pose;
  readonly openingMetres: number;
}

/** Without a move, the arm stays where it is. */
export interface Intent {
  readonly move: Move | undefined;
  readonly closed: boolean;
}

/** The fingers count as closed below the first and as open above the second; a cube gives 40 to 57 mm. */
const CLOSED_METRES = 0.058;
const OPEN_METRES = 0.07;
const LIFT_METRES = 0.12;
const TRAVEL_HEIGHT_METRES = { empty: 0.11, loaded: 0.14 };
/** The tool stops this far above a cube's centre, and a little higher to let go, so that it presses on nothing. */
const ABOVE_METRES = { grasp: 0.003, release: 0.007 };
const ARRIVED_METRES = 0.005;

type Stage =
  { readonly name: "reach" } | { readonly name: "close" | "carry" | "open" | "retreat"; readonly anchor: Aim };

const raised = ({ position, yaw }: Aim, metres: number): Aim => ({ position: add(position, [0, 0, metres]), yaw });
const straightTo = (aim: Aim): Move => ({ ...aim, travelHeight: 0 });
const arrived = (tool: Pose, aim: Aim): boolean =>
  distance(tool.position, aim.position) < ARRIVED_METRES && angleLeft(tool, aim) < 0.06;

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
        return this.#carry(hand, stage.anchor);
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
    return this.#errands.find(({ subject, target }) => target === undefined || !this.#sight.isSeated(subject, target));
  }

  #reach(hand: Hand): Intent {
    const { tool, openingMetres } = hand;
    const errand = this.#errand();
    const closed = openingMetres < CLOSED_METRES;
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

  #carry(hand: Hand, anchor: Aim): Intent {
    const { tool, openingMetres } = hand;
    if (openingMetres > OPEN_METRES) return this.#enter({ name: "reach" }, hand);
    const errand = this.#retrying ? (this.#inHand(tool) ?? this.#errand()) : this.#errands[0];
    const risen = tool.position[2] - anchor.position[2];
    if (this.#retrying && !this.#inHand(tool) && (risen > 0.03 || openingMetres < 0.01)) {
      return this.#enter({ name: "open", anchor: here(tool) }, hand);
    }
    const seat = errand?.target === undefined ? undefined : this.#sight.seat(errand.subject, errand.target);
    if (!seat) return { move: straightTo(raised(anchor, LIFT_METRES)), closed: true };
    const aim = raised(seat, ABOVE_METRES.release);
    if (!arrived(tool, aim)) return { move: { ...aim, travelHeight: TRAVEL_HEIGHT_METRES.loaded }, closed: true };
    if (!this.#retrying) this.#errands.shift();
    return this.#enter({ name: "open", anchor: aim }, hand);
  }

  #inHand(tool: Pose): Errand | undefined {
    const near = (cube: Aim | undefined) => cube !== undefined && distance(cube.position, tool.position) < 0.025;
    const candidates = [this.#errand(), ...this.#errands];
    return candidates.find((errand) => errand && near(this.#sight.grasp(errand.subject)));
  }
}
