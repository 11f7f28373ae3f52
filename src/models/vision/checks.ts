// A call's arguments, checked and copied before it waits its turn.
import type { PlainImage } from "../../core/frames.js";
import type { DetectOptions, PixelBox } from "../../core/vision.js";

const MAX_TEXTS = 256;
const MAX_TEXT_CHARACTERS = 2000;

function checkedText(text: string): string {
  if (typeof text === "string" && text.trim() !== "" && text.length <= MAX_TEXT_CHARACTERS) return text;
  throw new RangeError(`A text for a model must have from 1 to ${MAX_TEXT_CHARACTERS} characters.`);
}

export function checkedTexts(texts: readonly string[]): string[] {
  if (texts.length > MAX_TEXTS) throw new RangeError(`One call takes ${MAX_TEXTS} texts, not ${texts.length}.`);
  return texts.map(checkedText);
}

export function checkedOptions({ query, boxThreshold, textThreshold }: DetectOptions): DetectOptions {
  for (const [name, value] of Object.entries({ boxThreshold, textThreshold }))
    if (!(value >= 0 && value <= 1)) throw new RangeError(`${name} must be from 0 to 1, not ${value}.`);
  return { query: checkedText(query), boxThreshold, textThreshold };
}

export function checkedBox({ left, top, right, bottom }: PixelBox, { width, height }: PlainImage): PixelBox {
  if (left >= 0 && left <= right && right < width && top >= 0 && top <= bottom && bottom < height)
    return { left, top, right, bottom };
  throw new RangeError(
    `The box (${left}, ${top}) to (${right}, ${bottom}) is not within the ${width} by ${height} picture.`,
  );
}
