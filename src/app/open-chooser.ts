import { Refusal } from "../core/errors.js";
import type { Chooser } from "../core/grounding.js";
import { namesFitting } from "../core/names.js";
import { ColourChooser } from "../perception/choosing/by-colour.js";
import { PictureChooser } from "../perception/choosing/by-picture.js";
import { TextChooser } from "../perception/choosing/by-text.js";
import { VlmChooser } from "../perception/choosing/by-vlm.js";
import { FirstThatKnows } from "../perception/choosing/first-that-knows.js";
import { ColourRecogniser } from "../perception/colour-recogniser.js";
import { CHOOSERS } from "./config/sections/choice.js";
import { openChat } from "./open-chat.js";
import type { Seeing } from "./seeing.js";

type Parts = Omit<Seeing, "senses">;

interface Way {
  open(parts: Parts): Chooser | undefined;
  /** Completes "it needs …". */
  readonly needs?: string;
}

const WAYS: Record<(typeof CHOOSERS)[number], Way> = {
  picture: {
    open: ({ config, clock, things, vision: { embedder } }) =>
      embedder && new PictureChooser(embedder, things.objects, clock, config.choice.picture),
    needs: "DINOv2. Set vision.embedder.model",
  },
  colour: { open: ({ pixels, things }) => new ColourChooser(new ColourRecogniser(pixels, things.appearances)) },
  vlm: {
    open({ config, clock, pixels, tell }) {
      const chat = openChat("chooser", config, clock, tell);
      return chat?.sees ? new VlmChooser(chat, pixels, clock) : undefined;
    },
    needs: "a model that sees. Give --llm-url, or set models.chooser.url",
  },
  text: {
    open: ({ config, things, vision: { textMatcher } }) =>
      textMatcher && new TextChooser(textMatcher, things.objects, config.choice.text),
    needs: "SigLIP. Set vision.textMatcher.model",
  },
};

/** It follows the things that an operator names. Throws a `Refusal` if `choice.by` asks for a model that is not there. */
export function openChooser(parts: Parts): Chooser {
  const { by } = parts.config.choice;
  const { objects } = parts.things;
  const choosers = (by === "auto" ? CHOOSERS : [by]).flatMap((way) => WAYS[way].open(parts) ?? []);
  if (by !== "auto" && choosers.length === 0)
    throw new Refusal("badConfig", `choice.by is ${by}, which needs ${WAYS[by].needs}.`);
  return new FirstThatKnows(choosers, (word) => namesFitting(Object.keys(objects), word, objects));
}
