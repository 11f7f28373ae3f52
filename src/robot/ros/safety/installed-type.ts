// Reads one field of a large message by the definition that is installed, since its layout differs between releases.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { parse } from "@foxglove/rosmsg";
import { MessageReader } from "@foxglove/rosmsg2-serialization";
import { Refusal } from "../../../core/errors.js";
import { readUserText } from "../../../core/files.js";

type Field = ReturnType<typeof parse>[number]["definitions"][number];

const MAX_DEFINITION_BYTES = 100_000;

/** @param type such as `std_msgs/Header`. */
function fieldsOf(type: string): Field[] {
  const [home = "", name] = type.split("/");
  const file = (process.env.AMENT_PREFIX_PATH ?? "")
    .split(delimiter)
    .map((prefix) => join(prefix, "share", home, "msg", `${name}.msg`))
    .find(existsSync);
  if (file === undefined) {
    throw new Refusal(
      "typeMissing",
      `No sourced workspace has share/${home}/msg/${name}.msg. Source the one with ${home}.`,
    );
  }
  const [definition] = parse(readUserText(file, MAX_DEFINITION_BYTES), { ros2: true, skipTypeFixup: true });
  const qualified = ({ type: inner, isComplex }: Field): string =>
    !isComplex || inner.includes("/") ? inner.replace("/msg/", "/") : `${home}/${inner}`;
  return (definition?.definitions ?? [])
    .filter(({ isConstant }) => !isConstant)
    .map((field) => ({ ...field, type: qualified(field) }));
}

/** The function that it gives throws for a malformed message. Throws a `Refusal` if the type lacks that number. */
export function installedReader(type: string, field: string): (bytes: Uint8Array) => number {
  const root = type.replace("/msg/", "/");
  const fields = fieldsOf(root);
  const index = fields.findIndex(({ name, isComplex, isArray }) => name === field && !isComplex && !isArray);
  if (index < 0) throw new Refusal("typeMissing", `The installed ${type} has no ${field}. Install a release that has.`);
  const types = new Map([[root, fields.slice(0, index + 1)]]);
  // A map's iterator also visits what is added on the way.
  for (const own of types.values()) {
    for (const { type: inner, isComplex } of own) if (isComplex && !types.has(inner)) types.set(inner, fieldsOf(inner));
  }
  const reader = new MessageReader([...types].map(([name, definitions]) => ({ name, definitions })));
  return (bytes) => Number(reader.readMessage<Record<string, unknown>>(bytes)[field]);
}
