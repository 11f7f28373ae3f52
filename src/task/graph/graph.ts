import type { Subgoal } from "../../core/effects.js";
import type { News } from "../../core/news.js";
import type { Turns } from "../../core/turns.js";
import type { Tools, WorkflowOrder } from "../../core/workflow.js";
import type { Hand } from "../hand.js";
import type { Judge } from "../judge.js";
import type { Recovery } from "../recovery.js";
import type { Pace, SupervisorParts } from "../run.js";
import type { Workflow } from "../workflow/load.js";
import type { WorkflowSettings } from "../workflow/run.js";
import type { Gate } from "../workflow/tools/parts.js";
import type { Accounts } from "./accounts.js";
import type { Sightings } from "./sightings.js";
import type { Trail } from "./trail.js";
import type { Verifying } from "./verifying.js";

/** A workflow that this cell can serve, in the place of a plan. */
export interface Graph {
  /** What loads it again after a restart. */
  readonly order: WorkflowOrder;
  readonly workflow: Workflow;
  readonly settings: WorkflowSettings;
  /** What must hold at the end, whatever the graph verifies. */
  readonly goal: readonly Subgoal[];
  /** What its `gate.verify` nodes name word for word. */
  readonly stated: readonly Subgoal[];
  /** To warm the policy up with. Absent if the graph never gives it a turn. */
  readonly prompt: string | undefined;
  /** The tools of one pass, but for the gate's own. */
  open(gate: Gate): { readonly tools: Tools; readonly turns: Turns | undefined };
  /** The cell file's name for a word, if it has one. */
  readonly nameOf: (word: string) => string | undefined;
  tell(news: News): void;
}

export interface WorkflowResult {
  readonly name: string;
  /** Each visit in order, as `node` or `subgraph.node`. Of a very long path, the last ones. */
  readonly path: readonly string[];
  /** How many things the gate has confirmed in, on or at their targets, and not seen moved since. */
  readonly count: number;
  /** The fingers may hold something. */
  readonly holding: boolean;
}

/** What a workflow shares with a planned task. */
export interface CourseParts {
  readonly parts: SupervisorParts;
  readonly pace: Pace;
  readonly hand: Hand;
  readonly judge: Judge;
  readonly recovery: Recovery;
  readonly graph: Graph;
  brake(): Promise<void>;
}

/** These last as long as the task, over any number of passes. */
export interface GraphParts extends CourseParts {
  readonly accounts: Accounts;
  readonly verifying: Verifying;
  readonly sightings: Sightings;
  readonly trail: Trail;
}
