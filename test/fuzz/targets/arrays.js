// A policy server's reply in each protocol, through the real client to a chunk's rows. No socket is opened.
import assert from "node:assert/strict";
import { Packr } from "msgpackr";
import { FaultError } from "#pawl/core/faults.js";
import { MAX_CHUNK_ROWS } from "#pawl/core/reflex.js";
import { Gr00tClient } from "#pawl/models/gr00t/client.js";
import { DIALECTS } from "#pawl/models/gr00t/codec.js";
import { OpenpiClient } from "#pawl/models/openpi/client.js";
import { OPENPI } from "#pawl/models/openpi/codec.js";
import { OpenvlaClient } from "#pawl/models/openvla/client.js";
import { rowsOf } from "#pawl/models/reply.js";
import { VlaEvalClient } from "#pawl/models/vla-eval/client.js";
import { Connection, MAX_REPLY_BYTES } from "#pawl/models/wire/connection.js";
import { pack, unpack } from "#pawl/models/wire/msgpack.js";
import { NdArray } from "#pawl/models/wire/ndarray.js";
import { answerOf } from "../answers.js";
import { damagedBytes, damagedText, damagedTree } from "../mutators.js";

const COLUMNS = 3;
const shape = [2, COLUMNS];
const rows = NdArray.float32([1, 2, 3, 4, 5, 6], shape);
const data = Buffer.from(rows.data);
const openpi = { __ndarray__: true, data, dtype: "<f4", shape };
const npy = DIALECTS.npy.write(rows).get("as_npy");
const columnMajor = Buffer.from(npy.toString("latin1").replace("False,", "True,").replace(")}", ")} "), "latin1");
const json = (sides, bytes) => ({ __numpy__: bytes.toString("base64"), dtype: "<f4", shape: sides });

const PROTOCOLS = {
  openpi: {
    open: () => new OpenpiClient({ url: "ws://stand-in.invalid" }),
    samples: [{ actions: openpi, timing: { ms: { __npgeneric__: true, data: 1.5, dtype: "<f8" } } }],
  },
  "vla-eval": {
    open: () => new VlaEvalClient({ url: "ws://stand-in.invalid" }),
    samples: [
      { type: "action", seq: 2, payload: { actions: openpi } },
      { type: "error", seq: 2, payload: { error: "out of memory" } },
    ],
  },
  gr00t: {
    open: () => new Gr00tClient({ url: "tcp://stand-in.invalid:1" }, { arrays: "npy", request: "bare" }),
    samples: [
      ...[npy, columnMajor].map((as_npy) => ({ actions: { __ndarray_class__: true, as_npy } })),
      [{ actions: { nd: true, type: "<f4", kind: Buffer.alloc(0), shape: [1, ...shape], data } }, {}],
    ],
  },
  openvla: {
    open: () => new OpenvlaClient({ url: "http://stand-in.invalid" }),
    samples: [
      { actions: json(shape, data) },
      json([3], data.subarray(12)),
      Array(2).fill(json([3], data.subarray(12))),
    ],
  },
};

const EXTRAS = ["|O", "<f8", "|u1", ">f4", [0, 2 ** 31], [129, 3], Array(9).fill(1), openpi];
/** Each kind of msgpack's long lists, maps, texts and extensions. */
const MARKS = [
  ...[0x91, 0x81, 0xc1, 0xcf, 0xd3].map((kind) => [kind]),
  ...[0xc6, 0xc9, 0xdb, 0xdd, 0xdf].flatMap((kind) => [0x01, 0xff].map((high) => [kind, high, 0xff, 0xff, 0xff])),
  ...[0xc5, 0xda, 0xdc, 0xde].map((kind) => [kind, 0xff, 0xff]),
  ...[..."\0\xffBbeiprstx"].flatMap((type) => [0xd4, 0xd6].map((kind) => [kind, type.charCodeAt(0), 0x40])),
];
const packr = new Packr({ useRecords: false, variableMapSize: true });

export function draw(dice) {
  const protocol = dice.pick(Object.keys(PROTOCOLS));
  const sample = dice.pick(PROTOCOLS[protocol].samples);
  const inShape = dice.oneIn(2);
  const tree = inShape ? damagedTree(dice, sample, EXTRAS) : sample;
  if (protocol === "openvla") {
    const text = JSON.stringify(tree);
    return {
      protocol,
      bytes: Buffer.from(inShape ? text : damagedText(dice, text, ["[", "]", "1e999"], MAX_REPLY_BYTES)),
    };
  }
  const bytes = Buffer.from(packr.pack(tree));
  return {
    protocol,
    bytes: inShape ? bytes : damagedBytes(dice, bytes, MARKS, dice.oneIn(20) ? MAX_REPLY_BYTES : 4096),
  };
}

class StandIn extends Connection {
  constructor(bytes) {
    super({ url: "ws://stand-in.invalid" });
    this.next = async () => bytes;
  }

  close() {}
}

export async function check({ protocol, bytes }) {
  const client = Object.assign(PROTOCOLS[protocol].open(), { connect: () => new StandIn(bytes), greet: undefined });
  const reply = await answerOf(FaultError, () => client.exchange({}, new AbortController().signal));
  const chunk = reply && (await answerOf(Error, () => rowsOf(reply, ["actions"], COLUMNS)));
  if (chunk === undefined) return false;
  assert.ok(chunk.length >= 1 && chunk.length <= MAX_CHUNK_ROWS && chunk.every((row) => row.length === COLUMNS));
  for (const dialect of [OPENPI, ...Object.values(DIALECTS)]) {
    assert.deepEqual(rowsOf(unpack(pack({ actions: reply.actions }, dialect), dialect), ["actions"], COLUMNS), chunk);
  }
  return true;
}
