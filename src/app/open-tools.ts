import { parse } from "node:path";
import type { Turns } from "../core/turns.js";
import { PolicyTurns } from "../skills/policy-turn.js";
import type { Gate } from "../task/workflow/tools/parts.js";
import { bindTools, type CellTools } from "../task/workflow/tools/table.js";
import { openChat } from "./open-chat.js";
import { openEyes } from "./open-eyes.js";
import type { Session } from "./session.js";

export interface OpenTools extends CellTools {
  /** Undefined for a cell that runs no policy. */
  readonly turns: Turns | undefined;
}

/** The tools of one run of a workflow. Moves nothing and calls no server. It may throw a `Refusal`. */
export function openTools(session: Session, gate: Gate): OpenTools {
  const { config, reflex, senses, pixels, vision, finder, motions, policySkill } = session;
  const { clock, skill, mover } = session.parts;
  const turns = policySkill && new PolicyTurns({ clock, reflex, skill: policySkill, mover });
  const parts = {
    clock,
    reflex,
    gate,
    eyes: openEyes({ config, clock, senses, pixels }),
    pixels,
    vision,
    finder,
    places: session.names().places,
    motions,
    fingers: mover,
    turns,
    agent: session.agent,
    chat: openChat("workflow", config, clock, (call) => session.tell(call)),
    homeJoints: skill.startJoints,
    maxOpeningMetres: config.gripper.maxOpeningMetres,
    tableHeightMetres: config.workspace.tableHeightMetres,
    patienceSeconds: config.recovery.patienceSeconds,
  };
  return { ...bindTools(parts, [parse(config.policy.preset).name]), turns };
}
