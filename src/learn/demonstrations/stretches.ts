// Which parts of a recording are worth imitating. Only the gate's verdicts decide.
import type { Preset } from "../../models/preset.js";
import type { Item } from "../../record/recording.js";

/** Motion that earned a subgoal, or a whole task, at the first try. Times are on the cell's clock. */
export interface Stretch {
  readonly from: number;
  readonly until: number;
  readonly text: string;
  /** Nothing follows it in its task. */
  readonly last: boolean;
}

interface Earned extends Stretch {
  readonly index: number;
}

/** What makes the motion in hand no example: a failure, a hole in the record, or someone else taking over. */
function spoils(item: Item, workflow: boolean): boolean {
  if (item.type === "verdict") return item.ruling.verdict === "failed";
  // A workflow leaves the lift after a grasp to the better look.
  if (item.type === "recovery") return item.rung !== "lookAgain" && !(workflow && item.rung === "betterLook");
  if (item.type === "trigger") return item.trigger === "slip";
  if (item.type === "order") return item.order.order !== "task" && item.order.order !== "name";
  return item.type === "fault" || item.type === "gap";
}

/** One run of one task. */
class Run {
  readonly #earned: Earned[] = [];
  #from: number | undefined;
  /** A workflow names a subgoal only once it has acted, so its stretches begin at the verdict before. */
  #workflow = false;
  #spoiled = false;
  /** After a failure a policy may carry on blindly, so only a fresh start or an earned subgoal begins a stretch. */
  #astray = false;

  constructor(private readonly instruction: string) {}

  hear(item: Item): void {
    if (spoils(item, this.#workflow)) [this.#from, this.#spoiled, this.#astray] = [undefined, true, true];
    if (item.type === "recovery" && (item.rung === "retry" || item.rung === "agent")) this.#astray = false;
    if (item.type === "graph") [this.#from, this.#workflow] = [item.at, true];
    if (item.type === "subgoal" && !this.#workflow && !this.#astray) this.#from ??= item.at;
    if (item.type !== "verdict") return;
    const { at, ruling, subgoal } = item;
    if (ruling.change === "rolledBack") {
      // A grasp that did not last is no example either.
      const undone = this.#earned.findLastIndex(({ index }) => index <= ruling.pointer);
      this.#earned.length = this.#earned[undone]?.index === ruling.pointer ? undone : undone + 1;
    } else if (ruling.change === "advanced") {
      const from = this.#from;
      if (from !== undefined)
        this.#earned.push({ from, until: at, text: subgoal.text, last: false, index: ruling.subgoal });
      [this.#from, this.#astray] = [at, false];
    }
  }

  subgoals(achieved: boolean): Stretch[] {
    return this.#earned.map(({ index: _, ...stretch }) => ({
      ...stretch,
      last: achieved && stretch.until === this.#from,
    }));
  }

  /** From the first subgoal to the last without a break, which may be a retry. */
  whole(achieved: boolean): Stretch[] {
    const earned = this.#earned;
    const first = earned.findLast(({ from }, i) => from !== earned[i - 1]?.until);
    const until = earned.at(-1)?.until;
    if (!achieved || first === undefined || until === undefined || until !== this.#from) return [];
    const complete = this.#workflow ? !this.#spoiled : first.index === 0;
    return complete ? [{ from: first.from, until, text: this.instruction, last: true }] : [];
  }
}

/** In order of time, and never overlapping. */
export async function verifiedStretches(
  items: AsyncIterable<Item> | Iterable<Item>,
  prompting: Preset["prompting"],
): Promise<Stretch[]> {
  const stretches: Stretch[] = [];
  let run: Run | undefined;
  const end = (achieved: boolean): void => {
    stretches.push(...((prompting === "task" ? run?.whole(achieved) : run?.subgoals(achieved)) ?? []));
    run = undefined;
  };
  for await (const item of items) {
    if (item.type === "result") {
      end(item.outcome === "achieved");
    } else if (item.type === "task" && !item.routine) {
      end(false);
      run = new Run(item.instruction);
    } else {
      run?.hear(item);
    }
  }
  end(false);
  return stretches;
}
