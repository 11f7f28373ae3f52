import { Refusal } from "../../core/errors.js";
import type { Appearance } from "../../core/pixels.js";
import { hsvOf, NEUTRAL_SATURATION } from "./hsv.js";

type Range = readonly [low: number, high: number];

function band(hueDegrees: number, hueToleranceDegrees: number, saturation: Range, value: Range): Appearance {
  return { kind: "colour", hueDegrees, hueToleranceDegrees, saturation, value };
}

const neutral = (value: Range): Appearance => band(0, 180, [0, NEUTRAL_SATURATION], value);

// Shade lowers a colour's value and leaves the rest, so value is bounded loosely. Wood and skin share their hues with
// orange and come close to red and yellow, which therefore ask for more saturation than the others.
const COLOURS: ReadonlyMap<string, Appearance> = new Map([
  ["red", band(355, 16, [0.52, 1], [0.12, 1])],
  ["orange", band(28, 13, [0.72, 1], [0.3, 1])],
  ["yellow", band(56, 13, [0.52, 1], [0.22, 1])],
  ["green", band(120, 45, [0.35, 1], [0.1, 1])],
  ["cyan", band(182, 15, [0.35, 1], [0.15, 1])],
  ["blue", band(223, 25, [0.42, 1], [0.12, 1])],
  ["purple", band(277, 25, [0.35, 1], [0.12, 1])],
  ["violet", band(277, 25, [0.3, 1], [0.12, 1])],
  ["magenta", band(310, 18, [0.5, 1], [0.2, 1])],
  ["pink", band(333, 22, [0.2, 0.62], [0.5, 1])],
  ["brown", band(26, 14, [0.4, 0.9], [0.12, 0.6])],
  ["white", neutral([0.72, 1])],
  ["grey", neutral([0.25, 0.72])],
  ["gray", neutral([0.25, 0.72])],
  ["black", band(0, 180, [0, 0.5], [0, 0.18])],
]);

const COLOUR_WORDS: readonly string[] = [...COLOURS.keys()];

/** The first colour word in a name such as "the Red cube", in lower case. */
export function colourWordIn(name: string): string | undefined {
  return name
    .toLowerCase()
    .split(/[^\p{L}]+/u)
    .find((word) => COLOURS.has(word));
}

/** From a colour word or `#rrggbb`; throws a `Refusal` otherwise. */
export function appearanceOfColour(colour: string): Appearance {
  const text = colour.trim().toLowerCase();
  const named = COLOURS.get(text);
  if (named) return named;
  if (!/^#[0-9a-f]{6}$/.test(text)) {
    throw new Refusal(
      "unknownColour",
      `${JSON.stringify(colour.slice(0, 40))} is not a colour. Write #rrggbb or one of: ${COLOUR_WORDS.join(", ")}.`,
    );
  }
  const rgb = Number.parseInt(text.slice(1), 16);
  const { hue, saturation, value } = hsvOf(rgb >> 16, (rgb >> 8) & 255, rgb & 255);
  if (saturation < NEUTRAL_SATURATION) return neutral([Math.max(0, 0.75 * value - 0.05), Math.min(1, value + 0.18)]);
  const saturations: Range = [Math.max(0.15, 0.7 * saturation), Math.min(1, saturation + 0.25)];
  return band(hue, 12, saturations, [0.2 * value, 1]);
}
