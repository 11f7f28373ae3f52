// A detector or a segmenter behind HTTP. It runs in a worker, whose host keeps the deadline.
import sharp from "sharp";
import * as v from "valibot";
import { messageOf } from "../../core/errors.js";
import type { PlainImage } from "../../core/frames.js";
import { detectionsOf, edgesOf, rgbOf } from "../vision/picture.js";
import type { Calls } from "../vision/protocol.js";
import type { Endpoint } from "../wire/endpoint.js";
import { HttpConnection } from "../wire/http.js";
import { detectionsIn, maskOf, masksIn, WIRE_VERSION } from "./format.js";

export function remoteCalls(endpoint: Endpoint): Pick<Calls, "detector" | "segmenter"> {
  let connection = new HttpConnection(endpoint);

  async function post<S extends v.GenericSchema>(image: PlainImage, fields: object, schema: S) {
    const { width, height, data } = rgbOf(image);
    const png = await sharp(data, { raw: { width, height, channels: 3 } })
      .png()
      .toBuffer();
    const body = { version: WIRE_VERSION, image: png.toString("base64"), width, height, ...fields };
    if (connection.isEnded) connection = new HttpConnection(endpoint);
    const reply = await connection.next(Buffer.from(JSON.stringify(body)));
    try {
      return v.parse(schema, JSON.parse(reply.toString()), { abortEarly: true });
    } catch (error) {
      const where = v.isValiError(error) && v.getDotPath(error.issues[0]);
      // JSON.parse quotes a piece of the text, which could be part of a secret that the server echoed.
      const why = error instanceof SyntaxError ? "it is not JSON" : messageOf(error);
      throw connection.fail("policyInvalid", `sent a reply that Pawl cannot use${where ? `, at ${where}` : ""}`, why);
    }
  }

  return {
    async detector(image, { query, boxThreshold, textThreshold }) {
      const { detections } = await post(image, { query, boxThreshold, textThreshold }, detectionsIn(image));
      const candidates = detections.map(({ box, score, label }) => ({ edges: box, score, label }));
      return detectionsOf(candidates, image, boxThreshold);
    },
    async segmenter(image, box) {
      const { masks } = await post(image, { box: edgesOf(box) }, masksIn(image));
      return masks
        .map(({ counts, score }) => ({ mask: maskOf(counts, image), score }))
        .sort((a, b) => b.score - a.score);
    },
  };
}
