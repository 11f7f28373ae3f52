// Asks each language model one easy question.
import * as v from "valibot";
import type { ChatPart, ChatRole, NoAnswer } from "../../core/chat.js";
import { wallSeconds } from "../../robot/ros/wall-clock.js";
import type { Config } from "../config/schema.js";
import { lackOfModel, usesAgent } from "../open-agent.js";
import { openChat } from "../open-chat.js";
import { type Check, failed, passed } from "./check.js";

const schema = v.object({ colour: v.picklist(["red", "green", "blue"]) });
const words = Object.fromEntries(schema.entries.colour.options.map((colour) => [colour, { colour }]));

function stepFor(noAnswer: NoAnswer, key: string): string {
  if (noAnswer === "unreachable") return "Start the server, or correct its URL.";
  if (noAnswer === "rejected")
    return "Check the model's name, the key, and that the URL ends as it should, often in /v1.";
  if (noAnswer === "late") return `Give it a faster computer, or raise ${key}.deadlineSeconds.`;
  if (noAnswer === "truncated") return `Raise ${key}.maxTokens, or lower ${key}.reasoningEffort.`;
  return "Use a stronger model, or a server that enforces a JSON schema.";
}

async function greenPicture(): Promise<ChatPart> {
  const { default: sharp } = await import("sharp");
  const picture = sharp({ create: { width: 64, height: 64, channels: 3, background: "#00c000" } });
  return { jpeg: await picture.jpeg().toBuffer() };
}

/** Nothing for a role that has no model. Throws a `Refusal` for one whose settings cannot be used. */
export async function checkModel(role: ChatRole, config: Config): Promise<Check[]> {
  const name = `models.${role}`;
  if (role === "agent" && !usesAgent(config)) return [];
  const lack = role === "agent" && lackOfModel(config);
  if (lack) return [failed(name, lack, "")];
  const chat = openChat(role, config);
  const shown = role === "verifier" || (role === "agent" && config.agent.modality !== "state");
  if (chat === undefined || (shown && !chat.sees)) return [];
  const parts = shown ? [await greenPicture(), "What colour is this picture?"] : ["What colour is grass?"];
  const askedAt = wallSeconds();
  const reply = await chat.ask({ name: "colour", schema, words, messages: [{ role: "user", parts }] });
  const seconds = wallSeconds() - askedAt;
  if (reply.noAnswer !== undefined) {
    const blind = `Name a model that sees in ${name}.model, or set ${name}.enabled to false.`;
    const step = shown && !chat.sees ? blind : stepFor(reply.noAnswer, name);
    return [failed(name, `The ${role} gave no answer: ${reply.why.replace(/\.$/, "")}.`, step)];
  }
  const found = `The ${role}, ${chat.label}, answers in ${seconds.toFixed(1)} s.`;
  if (reply.value.colour !== "green") {
    const wrong = `It calls ${shown ? "a green picture" : "grass"} ${reply.value.colour}.`;
    return [
      failed(name, `${found} ${wrong}`, shown ? "See that the server passes pictures on." : "Use a stronger model."),
    ];
  }
  const slow =
    role === "verifier" &&
    config.cell.kind !== "embedded" &&
    2 * config.verifier.pairs * seconds > config.verifier.maxAgeSeconds;
  return [passed(name, found, slow ? "That was one picture: a window may outlast verifier.maxAgeSeconds." : "")];
}
