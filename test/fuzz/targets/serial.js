// Dynamixel, Feetech and Modbus replies: sound ones amid noise, odd ones under a right checksum, and damaged ones.
import assert from "node:assert/strict";
import { Refusal } from "#pawl/core/errors.js";
import { Dynamixel } from "#pawl/robot/serial/dynamixel.js";
import * as dynamixel from "#pawl/robot/serial/dynamixel-bus.js";
import * as feetech from "#pawl/robot/serial/feetech-bus.js";
import { Link } from "#pawl/robot/serial/link.js";
import { readRegisters } from "#pawl/robot/serial/modbus.js";
import { Robotiq } from "#pawl/robot/serial/robotiq.js";
import { motionBytes, readSetup, stateOf } from "#pawl/robot/serial/sts.js";
import { answerOf, assertFinite } from "../answers.js";
import { damagedBytes } from "../mutators.js";

const ID = 9;
const SHARES = { speedShare: 0.5, forceShare: 0.5 };
const MARKS = [[0xff, 0xff, 0xfd], [0xff, 0xff, 0xfd, 0, ID], [0xff, 0xff, ID], [0xfd], [ID, 4], [ID, 0x84]];
const low = (word) => [word & 0xff, word >> 8];
const bits = (bytes) => bytes.flatMap((byte) => [0, 1, 2, 3, 4, 5, 6, 7].map((bit) => (byte >> bit) & 1));

/** By long division, bit after bit, which is not how the drivers do it. */
const remainder = (stream, start, polynomial) =>
  stream.reduce((crc, bit) => ((crc << 1) & 0xffff) ^ (crc >> 15 === bit ? 0 : polynomial), start);
const mirrored = (value, width) =>
  bits(low(value))
    .slice(0, width)
    .reduce((sum, bit) => 2 * sum + bit, 0);

function dynamixelFrame(body) {
  const stuffed = body.flatMap((byte, at) =>
    byte === 0xfd && body[at - 1] === 0xff && body[at - 2] === 0xff ? [byte, byte] : byte,
  );
  const bytes = [0xff, 0xff, 0xfd, 0, ID, ...low(stuffed.length + 2), ...stuffed];
  return [...bytes, ...low(remainder(bits(bytes.map((byte) => mirrored(byte, 8))), 0, 0x8005))];
}

function feetechFrame(body) {
  const bytes = [ID, (body.length + 1) & 0xff, ...body];
  return [0xff, 0xff, ...bytes, 255 - (bytes.reduce((sum, byte) => sum + byte) % 256)];
}

const modbusFrame = (body) => [ID, ...body, ...low(mirrored(remainder(bits([ID, ...body]), 0xffff, 0x8005), 16))];

/** `use` reads the same bytes as a driver does. */
const BUSES = {
  dynamixel: {
    length: 83,
    head: [0x55, 0],
    frame: dynamixelFrame,
    request: [2, 64, 0, 83, 0],
    read: (link) => dynamixel.read(link, ID, 64, 83),
    async use(linkTo, data) {
      const table = Buffer.from(data.subarray(0, 48));
      table.writeUInt16LE(1020);
      table[11] %= 8;
      const servo = new Dynamixel(ID, SHARES, undefined);
      await servo.connect(linkTo(dynamixelFrame([0x55, 0, ...table])));
      return servo.read(linkTo());
    },
  },
  feetech: {
    length: 40,
    head: [0],
    frame: feetechFrame,
    request: [2, 0, 40],
    read: (link) => feetech.read(link, ID, 0, 40),
    async use(linkTo, data) {
      const setup = await readSetup(linkTo(), ID);
      const state = stateOf(data);
      const motion = Buffer.from(motionBytes(setup, state.position, state.goal, state.effort));
      assert.ok(motion.readUInt16LE(1) <= 4095 && motion.readUInt16LE(7) <= 1000, "a goal and its torque are in range");
      return { ...setup, ...state };
    },
  },
  modbus: {
    length: 6,
    head: [4, 6],
    frame: modbusFrame,
    request: [4, 0x07, 0xd0, 0, 3],
    read: (link) => readRegisters(link, ID, 0x07d0, 3),
    use: (linkTo) => new Robotiq("robotiq-2f-85", ID, SHARES).read(linkTo()),
  },
};

export function draw(dice) {
  const bus = dice.pick(Object.keys(BUSES));
  const { length, head, frame } = BUSES[bus];
  const pieces = Array.from({ length }, () => dice.pick([[0, 0], [dice.below(256)], dice.pick(MARKS)]));
  const data = pieces.flat().slice(0, length);
  const kind = dice.pick(["sound", "odd", "damaged"]);
  const body = Buffer.from([...head, ...data]);
  const sealed = Buffer.from(
    frame([...(kind === "odd" ? damagedBytes(dice, body, [[0x84, 2], ...MARKS], 250) : body)]),
  );
  // A checksum of one or two bytes lets a false start pass now and then, so noise round a sound reply has none.
  const noise = () => dice.bytes(dice.below(12)).filter((byte) => byte !== ID);
  const received = Buffer.concat([noise(), sealed, noise()]);
  return {
    bus,
    data: kind === "sound" ? Buffer.from(data) : undefined,
    received: kind === "damaged" ? damagedBytes(dice, received, MARKS, 2048) : received,
    echoes: dice.oneIn(3),
    waits: dice.oneIn(50),
  };
}

export async function check({ bus, data, received, echoes, waits }) {
  const { length, frame, request, read, use } = BUSES[bus];
  const written = [];
  const linkTo = (reply = received) => {
    const port = {
      settings: { path: "stand-in", key: "port", baud: 1e9 },
      // A lost port ends a wait at once.
      lost: waits ? undefined : new Refusal("portLost", "The stand-in has no more."),
      drain() {},
      write(bytes) {
        written.push(bytes);
        port.received = Buffer.from([...(echoes ? bytes : []), ...reply]);
        queueMicrotask(() => port.onChange());
      },
    };
    return new Link(port, { replySeconds: 0, attempts: 1 });
  };
  const got = await answerOf(Refusal, () => read(linkTo()));
  assert.deepEqual([...written[0]], frame(request));
  if (data) assert.deepEqual(got, data);
  if (got === undefined) return false;
  assert.equal(got.length, length);
  const hasFrame = (head) => received.includes(Buffer.from(frame([...head, ...got])));
  if (bus === "modbus") assert.ok(hasFrame([4, 6]), "only a sound frame is taken");
  if (bus === "feetech")
    assert.ok(
      [...received].some((error) => hasFrame([error])),
      "only a sound frame is taken",
    );
  const state = await answerOf(Refusal, () => use(linkTo, got));
  assertFinite(state, "state");
  assert.ok(state === undefined || (state.effort >= 0 && state.effort <= 1), "an effort is a share");
  return true;
}
