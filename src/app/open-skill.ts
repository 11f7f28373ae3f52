import { AGENT_MODES, type AgentMode } from "../core/agent.js";
import type { Clock } from "../core/clock.js";
import type { Finder } from "../core/grounding.js";
import type { Motions } from "../core/motions.js";
import type { Reflex } from "../core/reflex.js";
import type { Skill } from "../core/skills.js";
import { Catalogue } from "../evidence/catalogue.js";
import { spotFor } from "../perception/relations.js";
import type { Agent } from "../skills/agent/agent.js";
import { AgentSkill } from "../skills/agent/agent-skill.js";
import { type GeometricParts, GeometricSkill } from "../skills/geometric-skill.js";
import type { PolicySkill } from "../skills/policy-skill.js";
import { RelievedSkill } from "../skills/relieved-skill.js";
import { SteeredSkill } from "../skills/steered-skill.js";
import type { SupervisorParts } from "../task/run.js";
import { loadPreset } from "./config/presets.js";
import type { Config } from "./config/schema.js";
import type { Things } from "./things.js";

interface Cellmates {
  readonly config: Config;
  readonly clock: Clock;
  readonly reflex: Reflex;
  readonly finder: Finder;
  readonly motions: Motions;
  readonly things: Things;
  readonly startJoints: Skill["startJoints"];
}

/** With no policy, the start pose is only where the arm is out of the cameras' way. */
export function restingJoints({ cell, policy }: Config): readonly number[] | undefined {
  if (policy.startJointsRad) return policy.startJointsRad;
  const { standIn, startJointsRad } = loadPreset(policy.preset);
  return standIn && cell.kind !== "embedded" ? undefined : startJointsRad;
}

/** The skill that `task.skill` names, with the agent behind it if that is a step of recovery. */
export function openSkill(parts: Cellmates, agent: Agent, policy?: PolicySkill): SupervisorParts["skill"] {
  const { config, reflex, startJoints } = parts;
  const { autoResumes, agentTries } = config.recovery;
  const { trySeconds, recoveryMode } = config.agent;
  const own = AGENT_MODES.find((mode) => config.task.skill === `agent-${mode}`);
  const asAgent = (mode: AgentMode) => new AgentSkill({ agent, reflex, mode, startJoints, trySeconds, autoResumes });
  if (own) return asAgent(own);
  const skill = openFirst(parts, policy);
  return agentTries > 0 ? new RelievedSkill(skill, asAgent(recoveryMode), reflex) : skill;
}

/** Without a policy, it is the geometric one. */
function openFirst({ config, things, ...rest }: Cellmates, policy?: PolicySkill): SupervisorParts["skill"] {
  if (policy && config.task.skill === "policy") return policy;
  const catalogue = new Catalogue(things.objects, things.places);
  const placeKind = (target: string) => {
    const judged = catalogue.subjectOf({ kind: "in", subject: target, target });
    if (judged.drawer) return "drawer";
    if (judged.drawn) return "drawn";
    return judged.target && "place" in judged.target ? "box" : undefined;
  };
  const beside: GeometricParts["beside"] = (effect) => {
    const where = catalogue.whereOf(effect);
    return where && { ...where, spot: (anchors, held) => spotFor(where, anchors, held, config.evidence) };
  };
  const parts = {
    ...rest,
    patienceSeconds: config.recovery.patienceSeconds,
  };
  if (policy === undefined) return new GeometricSkill({ ...parts, placeKind, beside });
  const { placements, required } = config.steering;
  return new SteeredSkill({ ...parts, policy, placements, required, isDrawer: (name) => placeKind(name) === "drawer" });
}
