import sharp from "sharp";
import type { Frame, Image } from "../../core/frames.js";
import { decodeFrame, decodeImage } from "../../perception/pixels/decode.js";
import { native } from "../../perception/pixels/native.js";
import { type Header, type Role, stamper, topicOf } from "../format.js";
import type { Outgoing } from "../mcap/file.js";
import { roomy, rosType, type TypeName, toStamp } from "../ros-types.js";
import { rowsOf } from "../tape.js";
import type { Parcel, RecordingSettings } from "./parcels.js";

const GRIPPER = "gripper_opening";
const JPEG_QUALITY = 85;

/** A name as one part of a ROS topic. The true name is the message's `frame_id`. */
const token = (name: string): string => name.replace(/[^A-Za-z0-9]+/g, "_").replace(/^(?=\d)/, "n");

/** Turns parcels into standard ROS 2 messages. */
export class Encoder {
  readonly #stamp: (time: number) => bigint;
  readonly #names: readonly string[];
  #described = false;

  constructor(
    private readonly header: Header,
    private readonly settings: RecordingSettings,
  ) {
    this.#stamp = stamper(header);
    this.#names = [...header.arm.jointNames, GRIPPER].map(roomy);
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
    const { jointNames, rootLink, tipLink, output } = this.header.arm;
    const messages: Outgoing[] = [];
    const joints = (positions: Float64Array, opening: number, velocity: number[], effort: number[]) => {
      const length = jointNames.length + (Number.isNaN(opening) ? 0 : 1);
      const fit = (values: number[]): number[] => (values.length > 0 ? [...values, Number.NaN].slice(0, length) : []);
      return {
        name: this.#names.slice(0, length),
        position: fit([...positions, opening]),
        velocity: fit(velocity),
        effort: fit(effort),
      };
    };
    for (const row of rowsOf(tape, jointNames.length)) {
      if (row.kind === "command") {
        const state = joints(row.positions, row.openingMetres, [...row.velocities], []);
        messages.push(
          this.#message(row.now, "commands", "sensor_msgs/JointState", { header: this.#head(row.now, ""), ...state }),
        );
      } else if (row.kind === "step") {
        const observedAt = Number.isFinite(row.observedAt) ? row.observedAt : row.now;
        const state = joints(row.positions, row.openingMetres, [], output.signals.effort ? [...row.efforts] : []);
        messages.push(
          this.#message(row.now, "joints", "sensor_msgs/JointState", { header: this.#head(observedAt, ""), ...state }),
        );
        const [x, y, z] = row.force;
        if (Number.isNaN(x)) continue;
        const header = this.#head(observedAt, output.signals.wrench === "tool" ? tipLink : rootLink);
        messages.push(
          this.#message(row.now, "wrench", "geometry_msgs/WrenchStamped", { header, wrench: { force: { x, y, z } } }),
        );
      }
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
