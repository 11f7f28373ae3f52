// The detector and the segmenter, under the names of the models that GaP uses.
import * as v from "valibot";
import type { Detector, Segmenter } from "../../../core/vision.js";
import { type Definitions, define } from "./define.js";
import { blankPicture, boxIn, corners, picture, writeCorners } from "./pictures.js";
import { number, orDefault, text } from "./values.js";

const MAX_MARKS = 26;
const threshold = orDefault(number(0, 1), 0.2);
const absent = (model: string): string =>
  `The cell has no ${model}. Set vision.${model} in the cell file; \`pawl models\` lists the models.`;

export const SEEING: Definitions = {
  "grounding-dino.detect": define({
    inputs: { image: picture, query: text, box_threshold: threshold, text_threshold: threshold },
    lacks: ({ vision }) => (vision.detector ? undefined : absent("detector")),
    async run({ vision, eyes }, { image, query, box_threshold, text_threshold }) {
      // An empty list would read as "none left".
      if (await eyes.blank(image)) throw blankPicture();
      const found = await (vision.detector as Detector).detect(image, {
        query: query.trim().replace(/\.?$/, "."),
        boxThreshold: box_threshold,
        textThreshold: text_threshold,
      });
      return { detections: found.map(({ box, label, score }) => ({ box: writeCorners(box), label, score })) };
    },
  }),
  "sam3.segment_box": define({
    inputs: {
      image: picture,
      box: corners,
      use_point: v.optional(v.literal(false, "false, since the segmenter takes a box alone")),
      pixel_x: v.optional(v.number("a number")),
      pixel_y: v.optional(v.number("a number")),
    },
    lacks: ({ vision }) => (vision.segmenter ? undefined : absent("segmenter")),
    async run({ vision }, { image, box }) {
      const { width, height } = image;
      const found = await (vision.segmenter as Segmenter).segment(image, boxIn(image, box, "box"));
      return {
        masks: found.map(({ mask }) => ({ width, height, data: mask })),
        scores: found.map(({ score }) => score),
      };
    },
  }),
  "pawl.mark": define({
    inputs: {
      image: picture,
      boxes: v.pipe(
        v.custom<unknown[]>((x) => Array.isArray(x) && x.length <= MAX_MARKS, `a list of at most ${MAX_MARKS} boxes`),
        v.array(corners),
      ),
    },
    async run({ eyes }, { image, boxes }) {
      const inside = boxes.map((box, index) => boxIn(image, box, `boxes.${index}`));
      const { width, height, encoding, data } = await eyes.mark(image, inside);
      return { image: { width, height, encoding, data } };
    },
  }),
};
