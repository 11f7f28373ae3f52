// A RosNode with no ROS behind it, and a CDR codec written apart from the addon's.

const listed = (lists, key) => lists.get(key) ?? lists.set(key, []).get(key);

export class FakeNode {
  name = "/pawl";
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
  /** By name, the other side of a `client`: a function from the request to the response. It may be async, or throw. */
  servers = new Map();
  /**
   * By name, the other side of an `action`: `(goal, { feedback, onCancel })`. It gives `{ status, result }`, or a promise
   * of that, and rejects the goal by giving undefined.
   */
  actionServers = new Map();
  /** By name: every request, and every goal. */
  requests = new Map();
  goals = new Map();
  /** By topic, the other nodes' endpoints: `{ node, type, reliable, latched }`. */
  publishers = new Map();
  subscribers = new Map();
  /** By topic, the quality of each of Pawl's subscriptions. */
  qualities = new Map();
  graph = {
    topics: () =>
      new Map([...this.subscribers, ...this.publishers].map(([topic, ends]) => [topic, ends.map(({ type }) => type)])),
    services: () => new Map([...this.servers.keys()].map((name) => [name, [this.#types.get(name)]])),
    actions: () => new Map([...this.actionServers.keys()].map((name) => [name, [this.#types.get(name)]])),
    publishers: (topic) => this.publishers.get(topic) ?? [],
    subscribers: (topic) => this.subscribers.get(topic) ?? [],
  };
  #types = new Map();
  #callbacks = new Map();
  #onError = () => {};

  onError(listener) {
    this.#onError = listener;
  }

  subscribe(_type, topic, quality, callback) {
    listed(this.#callbacks, topic).push(callback);
    listed(this.qualities, topic).push(quality);
  }

  subscribeRaw(type, topic, quality, callback, until) {
    this.subscribe(type, topic, quality, callback);
    const others = () => this.#callbacks.get(topic).filter((other) => other !== callback);
    until?.addEventListener("abort", () => this.#callbacks.set(topic, others()));
  }

  /** How many subscriptions Pawl has to it now. */
  listeners(topic) {
    return this.#callbacks.get(topic)?.length ?? 0;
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

  answer(_type, name, answer) {
    this.services.set(name, answer);
  }

  client(type, name) {
    const { servers } = this;
    const requests = listed(this.requests, name);
    this.#types.set(name, type);
    return {
      get available() {
        return servers.has(name);
      },
      call: (request, seconds) =>
        new Promise((resolve, reject) => {
          requests.push(request);
          const timer = setTimeout(() => reject(new Error(`${name} did not answer`)), 1000 * seconds);
          if (!servers.has(name)) return;
          (async () => servers.get(name)(request))()
            .then(resolve, reject)
            .finally(() => clearTimeout(timer));
        }),
    };
  }

  action(type, name) {
    const { actionServers } = this;
    const goals = listed(this.goals, name);
    this.#types.set(name, type);
    return {
      get available() {
        return actionServers.has(name);
      },
      async send(goal, feedback = () => {}) {
        goals.push(goal);
        if (!actionServers.has(name)) return new Promise(() => {});
        let cancel = () => {};
        const ended = actionServers.get(name)(goal, { feedback, onCancel: (listener) => (cancel = listener) });
        return ended && { ended: Promise.resolve(ended), cancel: () => cancel() };
      },
    };
  }

  spin() {}

  close() {
    this.closed = true;
  }

  deliver(topic, message) {
    try {
      for (const callback of this.#callbacks.get(topic) ?? []) callback(message);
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
