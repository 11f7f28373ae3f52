import { messageOf, Refusal } from "../../core/errors.js";
import type { RosHost } from "../ros/hardware.js";
import type { TurnedGripper } from "./goals.js";
import type { GripperServer } from "./servers.js";
import { GOAL_SECONDS } from "./settings.js";
import { CLEAR_METRES, MOVED_METRES, mayHold, millimetres } from "./travel.js";
import { Try } from "./try.js";

const ANSWER_SECONDS = 1;
/** A result overtakes a slow joint topic, so a goal that seems to have failed is judged again after this. */
const PAUSE_SECONDS = 0.25;
const WATCH_SECONDS = 0.2;
/** Fingers that have moved this far have left whatever stopped them. */
const STIRRED_METRES = 0.001;

interface Goal {
  readonly metres: number;
  readonly closes: boolean;
  readonly since: number;
  /** No goal before it opened the fingers, so they may hold something already, as after a restart. */
  readonly again: boolean;
  /** The gap when it was first sent. */
  from: number | undefined;
  tries: number;
  /** A stop has latched since, so it is not sent again, even once that is cleared. */
  overtaken: boolean;
  last: Try | undefined;
}

/** Brings each goal to an action server, and judges it by what the fingers did and not by how it ended. */
export class ActionGripper implements TurnedGripper {
  readonly #host: RosHost;
  readonly #server: GripperServer;
  readonly #timeoutSeconds: number;
  readonly #reading = { observedAt: 0, detected: undefined as boolean | undefined };
  #goal: Goal | undefined;
  /** The last that was sent, whichever goal it was for. */
  #running: Try | undefined;
  /** The last close that went well, while the fingers have not opened since. */
  #grasp: { readonly gap: number; narrowest: number } | undefined;
  /** Whether the last goal that was sent closed. A former process may have. */
  #closed = true;
  #watchAt = 0;

  constructor(host: RosHost, server: GripperServer) {
    this.#host = host;
    this.#server = server;
    this.#timeoutSeconds = host.settings.ros.gripper.timeoutSeconds ?? GOAL_SECONDS;
  }

  get reading(): TurnedGripper["reading"] {
    return this.#reading;
  }

  missing(): string[] {
    const { available, name, type } = this.#server;
    if (available) return [];
    const other = this.#host.node.graph
      .actions()
      .get(name)
      ?.find((listed) => listed !== type);
    const why = other
      ? `is a ${other}, and not a ${type}. Change ros.gripper.driver.`
      : "has no action server. Is its driver running, and its controller active?";
    return [`${name} (ros.gripper.topic) ${why}`];
  }

  async recover(): Promise<void> {
    const [line] = this.missing();
    if (line !== undefined) throw new Refusal("signalMissing", line);
  }

  move(metres: number): void {
    const { clock, reflex, settings } = this.#host;
    const closes = metres < settings.gripper.maxOpeningMetres / 2;
    if (reflex.stop() || (this.#server.blocks && closes && this.#grasp)) return;
    if (this.#server.blocks && closes && this.#goal?.closes) {
      // The grasp that is under way stands for this one too.
      this.#goal.overtaken = false;
      return;
    }
    this.#goal = {
      metres,
      closes,
      since: clock.now(),
      again: this.#closed,
      from: undefined,
      tries: 0,
      overtaken: false,
      last: undefined,
    };
    this.#grasp = this.#reading.detected = undefined;
    // Cancelling a grasp takes its force off, so it is done only on the way to opening.
    if (this.#server.blocks && !(closes && this.#running?.closes)) this.#running?.cancel();
    this.#pursue(this.#goal);
  }

  turn(sending: boolean): void {
    const now = this.#host.clock.now();
    this.#reading.observedAt = now;
    if (this.#goal) this.#pursue(this.#goal);
    const grasp = this.#grasp;
    if (grasp === undefined) return;
    const gap = this.#gap ?? Number.NaN;
    if (gap < grasp.narrowest) grasp.narrowest = gap;
    if (this.#reading.detected && gap < grasp.gap - STIRRED_METRES) this.#reading.detected = undefined;
    if (gap > grasp.narrowest + MOVED_METRES) this.#grasp = this.#reading.detected = undefined;
    if (now < this.#watchAt) return;
    this.#watchAt = now + WATCH_SECONDS;
    if (this.#server.available) return;
    // A server that comes back holds the fingers where they are, with no force, until it has a new goal.
    this.#grasp = this.#reading.detected = undefined;
    if (sending) this.#fail("has lost its action server while the fingers were closed");
  }

  get #gap(): number | undefined {
    return this.#host.reflex.sample.openingMetres;
  }

  #pursue(goal: Goal): void {
    const { clock, reflex, settings } = this.#host;
    const now = clock.now();
    const late = now - goal.since >= this.#timeoutSeconds;
    const { last } = goal;
    goal.overtaken ||= reflex.stop() !== undefined;
    const unanswered = last?.state === "sent" && now - last.at >= ANSWER_SECONDS;
    if (last && (last.over || unanswered || late) && this.#wentWell(goal, last)) {
      this.#finish(goal, last);
      return;
    }
    const due = last === undefined || unanswered || (last.over && now - last.at >= PAUSE_SECONDS);
    if (!due && !late) return;

    const spent = goal.tries > settings.ros.gripper.retries || last?.state === "cancelled";
    const queued = this.#server.blocks && this.#running?.over === false && now - goal.since < ANSWER_SECONDS;
    if (goal.overtaken) this.#goal = undefined;
    else if (late || spent) this.#giveUp(goal);
    else if (this.#server.available && !queued) this.#send(goal);
  }

  #send(goal: Goal): void {
    if (goal.tries++ === 0) goal.from = this.#gap;
    this.#closed = goal.closes;
    goal.last = this.#running = new Try(this.#server.send(goal.metres), goal.closes, this.#host.clock);
  }

  #wentWell({ metres, closes, from, again }: Goal, { state, ending }: Try): boolean {
    if (ending?.reached) return true;
    const gap = this.#gap ?? ending?.openingMetres;
    // With nothing measured, a close that pushes on for ever is what a good grasp looks like.
    if (gap === undefined) return closes && state === "accepted";
    const { gripper } = this.#host.settings;
    const travelled = Math.sign(metres - gap) * (gap - (from ?? gap));
    const taken = state === "accepted" || state === "ended";
    if (Math.abs(gap - metres) < CLEAR_METRES) return taken || Math.abs(gap - (from ?? gap)) > MOVED_METRES;
    const pressed = ending?.stalled || (taken && again);
    if (gap > metres) return travelled > MOVED_METRES || (pressed && mayHold(gap, gripper));
    return travelled > CLEAR_METRES || (taken && gap > gripper.maxOpeningMetres / 2);
  }

  #finish({ metres, closes }: Goal, last: Try): void {
    const { ending } = last;
    const gap = this.#gap;
    this.#goal = undefined;
    if (!closes) {
      if (this.#server.blocks) last.cancel();
      return;
    }
    const stoppedAt = ending?.openingMetres ?? gap;
    this.#grasp = { gap: gap ?? Number.NaN, narrowest: gap ?? Number.POSITIVE_INFINITY };
    const shut = (stoppedAt ?? Number.NaN) < metres + this.#host.settings.gripper.emptyBelowMetres;
    // A controller's tolerance can be wider than a thing, so a goal that was reached does not show an empty hand.
    if (ending?.stalled) this.#reading.detected = true;
    else if (ending?.stalled === false && ending.reached && shut) this.#reading.detected = false;
  }

  #giveUp({ closes, tries, last }: Goal): void {
    const gap = this.#gap;
    const limit = `${this.#timeoutSeconds} s (ros.gripper.timeoutSeconds)`;
    const error = last?.ending?.error || (last?.error === undefined ? "" : messageOf(last.error));
    const why = {
      unsent: `had no action server for ${limit}`,
      sent: "did not answer",
      rejected: "rejected the goal",
      accepted: `did not end the goal in ${limit}`,
      cancelled: "cancelled the goal, as when something else commands it",
      ended: last?.ending?.stalled ? "stalled" : "gave up",
    }[last?.state ?? "unsent"];
    this.#goal = undefined;
    if (this.#server.blocks && !closes) last?.cancel();
    this.#fail(
      `was told to ${closes ? "close" : "open"} and ${why}${error && ` (${error})`}${tries > 1 ? `, in ${tries} tries` : ""}` +
        (gap === undefined ? "" : `; the fingers are at ${millimetres(gap)}`),
    );
  }

  #fail(what: string): void {
    this.#host.raise("gripperFault", `${this.#server.name} (ros.gripper.topic) ${what}`);
  }
}
