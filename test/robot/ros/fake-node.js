// A RosNode with no ROS behind it, and a CDR codec written apart from the addon's.

export class FakeNode {
  useSimTime = false;
  discovered = true;
  closed = false;
  /** Topics that another node publishes on. */
  shared = new Set();
  /** By topic. */
  published = new Map();
  services = new Map();
  /** Topics that nothing subscribes to. */
  deaf = new Set();
  #callbacks = new Map();
  #onError = () => {};

  onError(listener) {
    this.#onError = listener;
  }

  subscribe(_type, topic, _quality, callback) {
    this.#callbacks.set(topic, callback);
  }

  subscribeRaw(...parts) {
    this.subscribe(...parts);
  }

  advertise(_type, topic) {
    const messages = [];
    this.published.set(topic, messages);
    return {
      publish: (message) => messages.push(Buffer.isBuffer(message) ? Buffer.from(message) : message),
      subscriptionCount: this.deaf.has(topic) ? 0 : 1,
      otherPublishers: () => (this.shared.has(topic) ? 1 : 0),
    };
  }

  serve(name, answer) {
    this.services.set(name, answer);
  }

  spin() {}

  close() {
    this.closed = true;
  }

  deliver(topic, message) {
    const callback = this.#callbacks.get(topic);
    try {
      callback?.(message);
    } catch (error) {
      this.#onError(error);
    }
  }
}

export const stampOf = (seconds) => ({ sec: Math.floor(seconds), nanosec: Math.round((seconds % 1) * 1e9) });

function encode(write, littleEndian = true) {
  const bytes = Buffer.alloc(2048);
  bytes[1] = littleEndian ? 1 : 0;
  const body = new DataView(bytes.buffer, bytes.byteOffset + 4);
  let at = 0;
  const put = (size, method, value) => {
    at = Math.ceil(at / size) * size;
    body[method](at, value, littleEndian);
    at += size;
  };
  const out = {
    count: (value) => put(4, "setUint32", value),
    double: (value) => put(8, "setFloat64", value),
    time: (seconds) => Object.values(stampOf(seconds)).forEach(out.count),
    text: (text) => {
      out.count(text.length + 1);
      at += bytes.write(`${text}\0`, at + 4);
    },
    list: (items, each) => {
      out.count(items.length);
      items.forEach(each);
    },
  };
  write(out);
  return bytes.subarray(0, at + 4);
}

export const clockBytes = (seconds) => encode((out) => out.time(seconds));

export function jointBytes(seconds, positionsByName, { efforts = [], littleEndian = true } = {}) {
  return encode((out) => {
    out.time(seconds);
    out.text("base");
    out.list(Object.keys(positionsByName), out.text);
    for (const values of [Object.values(positionsByName), [], efforts]) out.list(values, out.double);
  }, littleEndian);
}

export function wrenchBytes(seconds, force, littleEndian = true) {
  return encode((out) => {
    out.time(seconds);
    out.text("base");
    [...force, 0, 0, 0].forEach(out.double);
  }, littleEndian);
}

/** Whole seconds and nanoseconds. */
export const headerOf = (bytes) => [bytes.readInt32LE(4), bytes.readUInt32LE(8)];

export function pointsOf(trajectoryBytes) {
  const body = trajectoryBytes.subarray(4);
  let at = 8;
  const take = (size, method) => {
    at = Math.ceil(at / size) * size + size;
    return body[method](at - size);
  };
  const count = () => take(4, "readUInt32LE");
  const list = (each) => Array.from({ length: count() }, each);
  const text = () => list(() => take(1, "readUInt8"));
  const doubles = () => list(() => take(8, "readDoubleLE"));
  text();
  list(text);
  return list(() => {
    const [positions, velocities] = [doubles(), doubles(), doubles(), doubles()];
    return { positions, velocities, seconds: count() + count() * 1e-9 };
  });
}
