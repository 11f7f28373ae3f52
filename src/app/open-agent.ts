import type { AgentCell, AgentParts, Backend, Embodiment } from "../core/agent.js";
import type { ChatCall, Turnstile } from "../core/chat.js";
import { messageOf, Refusal } from "../core/errors.js";
import { FaultError } from "../core/faults.js";
import type { Finder } from "../core/grounding.js";
import type { Body } from "../core/reflex.js";
import { suggest } from "../core/suggest.js";
import { ChatClient } from "../models/chat/client.js";
import { sharedSlots } from "../models/chat/slots.js";
import type { NativeReflex } from "../robot/reflex/native-reflex.js";
import { AbsoluteActions } from "../skills/agent/actions.js";
import { Agent } from "../skills/agent/agent.js";
import { embodimentOf } from "../skills/agent/embodiment.js";
import { Feedback } from "../skills/agent/feedback.js";
import { layoutOf } from "../skills/agent/layout.js";
import { GoalMotion } from "../skills/agent/motion.js";
import { Observer } from "../skills/agent/observation.js";
import { asSent } from "../skills/agent/pictures.js";
import { SceneWatch } from "../skills/agent/scene-watch.js";
import { ChunkStrategy, GoalStrategy } from "../skills/agent/strategies.js";
import type { Reach } from "../skills/motions/reach.js";
import type { Moves } from "../skills/moves.js";
import { chatSettings } from "./open-chat.js";
import { openEyes } from "./open-eyes.js";
import type { Seeing } from "./seeing.js";

/** Each is given Pawl's own part, and gives the one to use: another, or that one wrapped. */
export type AgentAdditions = {
  readonly [Name in keyof AgentParts]?: ((own: AgentParts[Name], cell: AgentCell) => AgentParts[Name]) | undefined;
};

interface Cellmates extends Omit<Seeing, "vision"> {
  readonly reflex: NativeReflex;
  readonly finder: Finder;
  readonly moves: Moves;
  readonly reach: Reach;
  readonly startJoints: readonly number[] | undefined;
}

const METHODS: Record<keyof AgentParts, readonly string[]> = {
  embodiment: ["prompt"],
  observation: ["observe"],
  backend: ["ask"],
  actions: ["decode"],
  motion: ["problem", "drive"],
  strategy: ["decide"],
};

const NO_BACKEND: Backend = {
  label: "no model",
  ask: async () => ({ noAnswer: "unreachable", why: "models.agent has no server" }),
};

function adopter(additions: AgentAdditions, cell: AgentCell) {
  const names = Object.keys(METHODS);
  const unknown = Object.keys(additions).find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new Refusal("badAgent", `An agent has no part "${unknown}". ${suggest(unknown, names)}`.trim());
  return <Name extends keyof AgentParts>(name: Name, own: AgentParts[Name]): AgentParts[Name] => {
    const make: AgentAdditions[Name] = additions[name];
    if (make === undefined) return own;
    try {
      const part = make(own, cell);
      if (METHODS[name].every((method) => typeof Reflect.get(part, method) === "function")) return part;
      throw new Error("a method is missing");
    } catch (error) {
      const shape = `a function that gives an object with ${METHODS[name].join("() and ")}()`;
      throw new Refusal("badAgent", `agent.${name} cannot be used: ${messageOf(error)}. Make it ${shape}.`);
    }
  };
}

function openBackend({ config, clock, tell }: Cellmates, turnstile: Turnstile | undefined): Backend | undefined {
  const settings = chatSettings("agent", config.models);
  if (settings === undefined) return undefined;
  let last: ChatCall | undefined;
  const count = (call: ChatCall): void => {
    last = call;
    tell(call);
  };
  const shared = turnstile ?? sharedSlots(settings.url, config.agent.maxConcurrentRequests);
  const chat = new ChatClient("agent", settings, clock, count, shared);
  return {
    label: chat.label,
    ask: async (request, signal) => ({ ...(await chat.ask(request, signal)), ...(last && { tokens: last }) }),
  };
}

function eyesOf(parts: Cellmates): ReturnType<typeof openEyes> {
  const eyes = openEyes(parts);
  const names = eyes.cameras.map(({ name }) => name);
  const { cameras: wanted = names } = parts.config.agent;
  const unknown = wanted.find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new Refusal("badConfig", `agent.cameras: there is no camera "${unknown}". ${suggest(unknown, names)}`);
  return {
    ...eyes,
    cameras: eyes.cameras.filter(({ name }) => wanted.includes(name)),
    look: (camera, signal) =>
      eyes.look(camera, signal).catch((error) => {
        signal.throwIfAborted();
        throw new FaultError("cameraLost", messageOf(error));
      }),
  };
}

function cellOf(parts: Cellmates, eyes: AgentCell["eyes"]): AgentCell {
  const { config, clock, senses, reflex, moves, startJoints } = parts;
  const { modality, imagePixels } = config.agent;
  return {
    arm: { ranges: reflex.description.joints, toolAt: (joints) => reflex.toolAt(joints) },
    workspace: config.workspace,
    maxOpeningMetres: config.gripper.maxOpeningMetres,
    toolRadiusMetres: config.robot.toolRadiusMetres,
    fingerAxis: config.steering.fingerAxis,
    startJoints,
    eyes,
    moves,
    cameras: () =>
      (modality === "state" ? [] : eyes.cameras).flatMap((camera) => {
        const frame = senses.feed(camera.name)?.frames.at(-1);
        return frame ? [asSent(camera, frame, imagePixels)] : [];
      }),
    body: () => reflex.body() as Body,
    wait: (work) => clock.job("chat", work),
  };
}

/** Calls no server, and moves nothing. Throws a `Refusal` for a part or a setting that does not fit. */
export function openAgent(parts: Cellmates, additions: AgentAdditions = {}, turnstile?: Turnstile): Agent {
  const { config, things } = parts;
  const settings = config.agent;
  const eyes = eyesOf(parts);
  const cell = cellOf(parts, eyes);
  const adopt = adopter(additions, cell);
  const { patienceSeconds } = config.recovery;
  const shared = { ...parts, cell, eyes, settings, body: cell.body, patienceSeconds, feedback: new Feedback() };

  const preset = embodimentOf(cell, layoutOf(settings.embodiment, settings.space, cell.fingerAxis));
  const embodiment = adopt("embodiment", preset);
  const places = () => Object.entries(things.places).flatMap(([name, { handle }]) => (handle ? [] : [name]));
  const backend = adopt("backend", openBackend(parts, turnstile) ?? NO_BACKEND);
  return new Agent({
    ...shared,
    embodiment,
    backend,
    observation: adopt("observation", new Observer({ ...shared, places }, embodiment.layout)),
    actions: adopt("actions", new AbsoluteActions(cell, embodiment.layout)),
    motion: adopt("motion", new GoalMotion({ ...shared, ...config.triggers, ...config.workspace })),
    strategies: {
      goal: adopt("strategy", new GoalStrategy()),
      chunk: adopt("strategy", new ChunkStrategy(settings.chunkSize)),
    },
    watch: new SceneWatch(shared),
    lacks: () =>
      (additions.backend ? undefined : lackOfModel(config)) ??
      lackOfPictures(settings.modality, eyes) ??
      lackOfJoints(embodiment, parts),
  });
}

/** A workflow may call it too, which only the graph tells. */
export const usesAgent = ({ task, recovery }: Seeing["config"]): boolean =>
  !task.shadow && (task.skill.startsWith("agent-") || recovery.agentTries > 0);

/** Why the cell file names no model that could be the agent, with the next step. */
export function lackOfModel({ models, agent }: Seeing["config"]): string | undefined {
  const settings = chatSettings("agent", models);
  if (settings === undefined) return "The agent needs a model. Give --llm-url, or set models.agent.url.";
  if (settings.sees || agent.modality === "state") return undefined;
  return "The agent's model may not be sent pictures (models.agent.sees). Set agent.modality to state.";
}

const lackOfPictures = (modality: string, { cameras }: AgentCell["eyes"]): string | undefined =>
  modality !== "state" && cameras.length === 0
    ? "The agent has no camera. Add one, or set agent.modality to state."
    : undefined;

const lackOfJoints = ({ layout }: Embodiment, { moves }: Cellmates): string | undefined =>
  layout?.space === "joints" && moves.settings.toolOnly
    ? "This arm's controller chooses the joints itself. Set agent.space to pose."
    : undefined;
