import sharp from "sharp";
import type { Frame, Image } from "../../core/frames.js";
import { decodeFrame, decodeImage } from "../../perception/pixels/decode.js";
import { native } from "../../perception/pixels/native.js";
import { type Header, type Role, stamper, topicOf } from "../format.js";
import type { Outgoing } from "../mcap/file.js";
import { roomy, rosType, type TypeName, toStamp } from "../ros-types.js";
import { rowsOf } from "../tape.js";
import type { Parcel, RecordingSettings } from "./parcels.js";
import { Stencil } from "./stencil.js";

const GRIPPER = "gripper_opening";
const JPEG_QUALITY = 85;

/** A name as one part of a ROS topic. The true name is the message's `frame_id`. */
const token = (name: string): string => name.replace(/[^A-Za-z0-9]+/g, "_").replace(/^(?=\d)/, "n");

/** For the messages that come with each joint sample. A joint state takes positions, the opening, then one more row. */
function stencilsOf({ arm: { jointNames, rootLink, tipLink, output } }: Header) {
  const count = jointNames.length;
  const header = (frame: string): object => ({ stamp: toStamp(0n), frame_id: roomy(frame) });
  const jointState = (field: "velocity" | "effort" | undefined, length: number): Stencil =>
    new Stencil("sensor_msgs/JointState", 2 * count + 1, (values) => ({
      header: header(""),
      name: [...jointNames, GRIPPER].map(roomy).slice(0, length),
      position: values.slice(0, length),
      ...(field && { [field]: [...values.slice(count + 1), Number.NaN].slice(0, length) }),
    }));
  const byFingers = (field: "velocity" | "effort" | undefined) => ({
    with: jointState(field, count + 1),
    without: jointState(field, count),
  });
  return {
    commands: byFingers("velocity"),
    joints: byFingers(output.signals.effort ? "effort" : undefined),
    wrench: new Stencil("geometry_msgs/WrenchStamped", 3, ([x, y, z]) => ({
      header: header(output.signals.wrench === "tool" ? tipLink : rootLink),
      wrench: { force: { x, y, z } },
    })),
  };
}

/** Turns parcels into standard ROS 2 messages. */
export class Encoder {
  readonly #stamp: (time: number) => bigint;
  readonly #stencils: ReturnType<typeof stencilsOf>;
  #described = false;

  constructor(
    private readonly header: Header,
    private readonly settings: RecordingSettings,
  ) {
    this.#stamp = stamper(header);
    this.#stencils = stencilsOf(header);
  }

  async encode(parcel: Parcel): Promise<Outgoing[]> {
    const { at } = parcel;
    if (parcel.kind === "tape") return this.#tape(parcel);
    if (parcel.kind === "evidence") return this.#evidence(at, await decodeFrame(parcel.frame));
    if (parcel.kind === "preview") {
      const { frame } = parcel;
      const folder = `cameras/${token(frame.camera)}`;
      const picture = await this.#compressed(at, `${folder}/image`, "preview", frame);
      return [picture, ...this.#info(at, `${folder}/camera_info`, frame)];
    }
    if (parcel.kind === "policyPicture") {
      const { key, camera, image } = parcel;
      return [
        await this.#compressed(at, `policy/pictures/${token(key)}`, "policyPicture", {
          ...image,
          camera,
          observedAt: at,
        }),
      ];
    }
    const data = roomy(JSON.stringify(parcel.entry));
    const entry = this.#message(at, topicOf(parcel.entry), "std_msgs/String", { data }, "entry", parcel.sequence);
    if (this.#described) return [entry];
    this.#described = true;
    return [this.#message(at, "robot_description", "std_msgs/String", { data: roomy(this.header.arm.urdf) }), entry];
  }

  #tape({ at, tape, sequence }: Extract<Parcel, { kind: "tape" }>): Outgoing[] {
    const messages: Outgoing[] = [];
    const add = (now: number, topic: string, stencil: Stencil, stamp: number, ...values: ArrayLike<number>[]): void => {
      const data = stencil.fill(toStamp(this.#stamp(stamp)), ...values);
      messages.push({ topic, type: stencil.type, role: "standard", sequence: 0, logTime: this.#stamp(now), data });
    };
    const { commands, joints, wrench } = this.#stencils;
    for (const row of rowsOf(tape, this.header.arm.jointNames.length)) {
      if (row.kind !== "command" && row.kind !== "step") continue;
      const { now, positions, openingMetres } = row;
      const fingers = Number.isNaN(openingMetres) ? "without" : "with";
      if (row.kind === "command") {
        add(now, "commands", commands[fingers], now, positions, [openingMetres], row.velocities);
        continue;
      }
      const observedAt = Number.isFinite(row.observedAt) ? row.observedAt : now;
      add(now, "joints", joints[fingers], observedAt, positions, [openingMetres], row.efforts);
      if (!Number.isNaN(row.force[0])) add(now, "wrench", wrench, observedAt, row.force);
    }
    messages.push(this.#message(at, "reflex/tape", "std_msgs/Float64MultiArray", { data: tape }, "tape", sequence));
    return messages;
  }

  #evidence(at: number, { camera, observedAt, width, height, encoding, stride, data, depth }: Frame): Outgoing[] {
    const folder = `cameras/${token(camera)}/evidence`;
    const image = { header: this.#head(observedAt, camera), width, height };
    const colour = this.#message(
      at,
      `${folder}/image`,
      "sensor_msgs/Image",
      { ...image, encoding, step: stride, data },
      "evidence",
    );
    if (depth === undefined) return [colour];
    const { buffer, byteOffset, byteLength, BYTES_PER_ELEMENT } = depth.data;
    const ranges = {
      ...image,
      encoding: depth.data instanceof Float32Array ? "32FC1" : "16UC1",
      step: width * BYTES_PER_ELEMENT,
      data: new Uint8Array(buffer, byteOffset, byteLength),
    };
    return [colour, this.#message(at, `${folder}/depth`, "sensor_msgs/Image", ranges, "evidenceDepth")];
  }

  async #compressed(
    at: number,
    topic: string,
    role: Role,
    image: Image & Pick<Frame, "camera" | "observedAt">,
  ): Promise<Outgoing> {
    const { width, height, camera, observedAt } = image;
    const header = this.#head(observedAt, camera);
    const file = (format: string, data: Uint8Array): Outgoing =>
      this.#message(at, `${topic}/compressed`, "sensor_msgs/CompressedImage", { header, format, data }, role);
    // What a model was sent as a file is kept as that very file.
    if (role === "policyPicture" && image.encoding === "jpeg") return file("jpeg", image.data);
    const format = this.settings.previews;
    const raw = sharp(native.rgb(await decodeImage(image)), { raw: { width, height, channels: 3 } });
    const packing =
      format === "png" ? raw.png({ compressionLevel: 1 }) : raw.jpeg({ quality: JPEG_QUALITY, optimiseCoding: false });
    return file(format, await packing.toBuffer());
  }

  #info(at: number, topic: string, { camera, observedAt, width, height, intrinsics }: Frame): Outgoing[] {
    if (intrinsics === undefined) return [];
    const { fx, fy, cx, cy, distortion: { model = "plumb_bob", coefficients = [] } = {} } = intrinsics;
    const length = Math.max(coefficients.length, { plumb_bob: 5, rational_polynomial: 8, equidistant: 4 }[model]);
    const info = {
      header: this.#head(observedAt, camera),
      width,
      height,
      distortion_model: model,
      d: Array.from({ length }, (_, i) => coefficients[i] ?? 0),
      k: [fx, 0, cx, 0, fy, cy, 0, 0, 1],
      r: [1, 0, 0, 0, 1, 0, 0, 0, 1],
      p: [fx, 0, cx, 0, 0, fy, cy, 0, 0, 0, 1, 0],
    };
    return [this.#message(at, topic, "sensor_msgs/CameraInfo", info)];
  }

  #head(time: number, frame: string): object {
    return { stamp: toStamp(this.#stamp(time)), frame_id: roomy(frame) };
  }

  #message(at: number, topic: string, type: TypeName, value: object, role: Role = "standard", sequence = 0): Outgoing {
    return { topic, type, role, sequence, logTime: this.#stamp(at), data: rosType(type).writer.writeMessage(value) };
  }
}
