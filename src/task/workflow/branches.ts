import { WorkflowStop } from "../../core/workflow.js";

export const armConflict = (first: string, second: string): WorkflowStop =>
  new WorkflowStop(
    "armConflict",
    first === second
      ? `${first} commands the arm twice at once. The arm has one owner: wait for each move to end.`
      : `${first} and ${second} command the arm from two branches. The arm has one owner: put one after the other.`,
  );

/** One visit of a node, as the arm sees it. */
export interface Branch {
  readonly name: string;
  /** How many of its scope's changes of owner came before it, along its own edges. */
  known: number;
  over: boolean;
  readonly among: Branches;
}

/**
 * Who has the arm within one visit of a scope. It passes only along edges, so two branches conflict even when
 * their moves happen not to overlap: which came first would be luck.
 */
export class Branches {
  #changes = 0;
  #owner: Branch | undefined;
  /** The node whose call gave the owner the arm. */
  #caller = "";

  /**
   * @param parent the visit that this scope runs inside.
   * @param precedes whether the graph orders two nodes, for a join that another branch came to first.
   */
  constructor(
    private readonly parent?: Branch,
    private readonly precedes: (first: string, second: string) => boolean = () => false,
  ) {}

  open(name: string, known = 0): Branch {
    return { name, known, over: false, among: this };
  }

  /** Throws a `WorkflowStop` if another branch has the arm, here or in any scope around this one. */
  claim(branch: Branch, caller: string): void {
    const owner = this.#owner;
    if (owner === branch) return;
    const handed = !owner || (owner.over && (branch.known === this.#changes || this.precedes(owner.name, branch.name)));
    if (!handed) throw armConflict(this.#caller, caller);
    this.parent?.among.claim(this.parent, caller);
    this.#changes += 1;
    this.#owner = branch;
    this.#caller = caller;
    branch.known = this.#changes;
  }
}
