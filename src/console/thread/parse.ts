import { Refusal } from "../../core/errors.js";
import { type Drawing, ORDER_NAMES, type Order } from "../../core/operator.js";
import type { ClientMessage } from "../protocol.js";

type Fields = Readonly<Record<string, unknown>>;

const MAX_TASK_LENGTH = 2000;
const MAX_NAME_LENGTH = 200;

const bad = (message: string): Refusal => new Refusal("badMessage", `${message} See docs/console.md.`);
const isFields = (value: unknown): value is Fields => typeof value === "object" && value !== null;
const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0;

function text(fields: Fields, key: string, most: number): string {
  const value = fields[key];
  if (typeof value === "string" && value.trim() !== "" && value.length <= most) return value;
  throw bad(`"${key}" must be text of 1 to ${most} characters.`);
}

function count(fields: Fields, key: string): number | undefined {
  const value = fields[key];
  if (value === undefined || isCount(value)) return value;
  throw bad(`"${key}" must be a whole number, zero or more.`);
}

function oneOf<T>(fields: Fields, key: string, choices: readonly T[]): T {
  const choice = choices.find((other) => other === fields[key]);
  if (choice === undefined) throw bad(`"${key}" must be one of ${choices.join(", ")}.`);
  return choice;
}

function boxOf({ box }: Fields): Drawing["box"] {
  const share = (side: string): number => {
    const value = isFields(box) ? box[side] : undefined;
    if (typeof value === "number" && value >= 0 && value <= 1) return value;
    throw bad(`"box.${side}" must be a share of the picture, from 0 to 1.`);
  };
  const sides = { left: share("left"), top: share("top"), right: share("right"), bottom: share("bottom") };
  if (sides.left < sides.right && sides.top < sides.bottom) return sides;
  throw bad('"box" has no inside: left must be below right, and top below bottom.');
}

function taskOf(fields: Fields): Order {
  const { inputs } = fields;
  const words = (key: string): string => text(fields, key, MAX_TASK_LENGTH);
  const task = fields.workflow === undefined || fields.task !== undefined ? words("task") : undefined;
  const given = { order: "task", ...(fields.until !== undefined && { until: words("until") }) } as const;
  if (task !== undefined && fields.workflow === undefined) return { ...given, task };
  if (inputs !== undefined && (!isFields(inputs) || Array.isArray(inputs))) throw bad('"inputs" must be an object.');
  return { ...given, task, workflow: words("workflow"), inputs };
}

function orderOf(fields: Fields): Order {
  const order = oneOf(fields, "order", ORDER_NAMES);
  switch (order) {
    case "task":
      return taskOf(fields);
    case "confirm":
    case "reject":
    case "retry":
      return { order, question: count(fields, "question") };
    case "name": {
      const kind = oneOf(fields, "kind", ["object", "place"] as const);
      const [name, camera] = [text(fields, "name", MAX_NAME_LENGTH), text(fields, "camera", MAX_NAME_LENGTH)];
      return { order, kind, name, camera, box: boxOf(fields) };
    }
    default:
      return { order };
  }
}

function messageIn(fields: Fields): ClientMessage {
  const type = oneOf(fields, "type", ["order", "watch"] as const);
  const message: ClientMessage =
    type === "watch"
      ? { type, pictures: oneOf(fields, "pictures", [true, false]) }
      : { type, id: count(fields, "id"), beat: count(fields, "beat"), ...orderOf(fields) };
  // A misspelt `question` or `beat` would switch its check off.
  const unknown = Object.keys(fields).find((key) => !Object.hasOwn(message, key));
  if (unknown !== undefined) throw bad(`This message takes no ${JSON.stringify(unknown.slice(0, 40))}.`);
  return message;
}

function fieldsIn(json: string): Fields {
  try {
    const value: unknown = JSON.parse(json);
    return isFields(value) ? value : {};
  } catch {
    throw bad("A message must be one JSON object, sent as text.");
  }
}

/** A refusal keeps the message's `id`, so that its sender can match it. A stop is never refused for its form. */
export function parseMessage(json: string): { id: number | undefined; message: ClientMessage | Refusal } {
  let id: number | undefined;
  try {
    const fields = fieldsIn(json);
    id = isCount(fields.id) ? fields.id : undefined;
    return { id, message: fields.order === "stop" ? { type: "order", order: "stop" } : messageIn(fields) };
  } catch (error) {
    if (error instanceof Refusal) return { id, message: error };
    throw error;
  }
}
