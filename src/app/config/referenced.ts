import { Refusal } from "../../core/errors.js";
import { ColourRecogniser } from "../../perception/colour-recogniser.js";
import { readDescription } from "../../robot/description/description.js";
import { presetFor } from "./presets.js";
import type { Problem } from "./read-section.js";
import type { Config } from "./schema.js";

/** Opens what a sound config refers to: the preset, the URDF, and each colour and picture. */
export async function inspectReferenced(config: Config): Promise<Problem[]> {
  const { urdf, tipLink, rootLink } = config.robot;
  const readers: [string, () => unknown][] = [
    ["policy.preset", () => presetFor(config)],
    ["robot.urdf", () => urdf && tipLink && readDescription(urdf, { tipLink, rootLink })],
    ...Object.entries(config.objects).map(([name, looks]): [string, () => unknown] => [
      `objects.${name}`,
      () => ColourRecogniser.appearances({ [name]: looks }),
    ]),
  ];
  const problems: Problem[] = [];
  for (const [where, read] of readers) {
    try {
      await read();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      problems.push({ where, message: `cannot be used: ${error.message}` });
    }
  }
  return problems;
}
