// The only file that loads ONNX Runtime, and only a worker imports it.
import { basename } from "node:path";
import { InferenceSession, Tensor } from "onnxruntime-node";
import { messageOf, Refusal } from "../../core/errors.js";
import type { Rgb, Size } from "../vision/picture.js";
import type { Hardware } from "../vision/protocol.js";
import type { Colours } from "./manifest.js";

export interface Output {
  readonly data: Float32Array;
  readonly dims: readonly number[];
}

export type Graph<In extends string, Out extends string> = (inputs: Record<In, Tensor>) => Promise<Record<Out, Output>>;

async function sessionOf(file: string, { provider, device, threads }: Hardware): Promise<InferenceSession> {
  // TensorRT leaves to CUDA the operators that it lacks. A provider that cannot be added throws.
  const names = provider === "tensorrt" ? [provider, "cuda"] : [provider];
  try {
    return await InferenceSession.create(file, {
      executionProviders: names.map((name) => ({ name, deviceId: device })),
      intraOpNumThreads: threads,
      extra: { session: { intra_op: { allow_spinning: "0" } } },
    });
  } catch (error) {
    const said = messageOf(error).replace(/\s+/g, " ").trim();
    if (provider === "cpu") throw new Refusal("badModel", `ONNX Runtime cannot read ${file}: ${said} Export it again.`);
    const step = 'Install its libraries as docs/vision-models.md says under "A GPU", or set vision.provider to cpu.';
    throw new Refusal("providerMissing", `The provider ${provider} cannot be used. ${step} ONNX Runtime said: ${said}`);
  }
}

export async function openGraph<In extends string, Out extends string>(
  file: string,
  hardware: Hardware,
  inputs: readonly In[],
  outputs: readonly Out[],
): Promise<Graph<In, Out>> {
  const session = await sessionOf(file, hardware);
  const signature = (from: readonly string[], to: readonly string[]): string =>
    `takes ${from.toSorted().join(", ")} and gives ${to.toSorted().join(", ")}`;
  const [found, wanted] = [signature(session.inputNames, session.outputNames), signature(inputs, outputs)];
  if (found !== wanted) {
    throw new Refusal("badModel", `${file} ${found}. Pawl needs one that ${wanted}: make it with pawl models export.`);
  }
  return async (feeds) => {
    const results = await session.run(feeds);
    for (const [name, { data }] of Object.entries(results)) {
      // A NaN fails every threshold, and would pass for "nothing there".
      if (!(data instanceof Float32Array && data.every(Number.isFinite)))
        throw new Error(`${basename(file)} gave "${name}" that is not all finite 32-bit numbers.`);
    }
    return results as unknown as Record<Out, Output>;
  };
}

export const floats = (data: Float32Array, dims: readonly number[]): Tensor => new Tensor("float32", data, dims);

export const integers = (values: ArrayLike<number>, dims: readonly number[]): Tensor =>
  new Tensor("int64", BigInt64Array.from(Array.from(values), BigInt), dims);

/** Normalised planes of red, green and blue, with the picture at the top left of a canvas of zeros. */
export function pixelsOf(picture: Rgb, { mean, std }: Colours, { width, height }: Size = picture): Tensor {
  const planes = new Float32Array(3 * width * height);
  for (const channel of [0, 1, 2] as const) {
    for (let y = 0, from: number = channel; y < picture.height; y++) {
      for (let x = 0, to = (channel * height + y) * width; x < picture.width; x++, from += 3)
        planes[to + x] = ((picture.data[from] as number) / 255 - mean[channel]) / std[channel];
    }
  }
  return floats(planes, [1, 3, height, width]);
}
