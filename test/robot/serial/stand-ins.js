// Stand-ins for the hardware, from the makers' manuals. They share no code with Pawl, and have no physics.
const seconds = () => performance.now() / 1000;
const hold = (value, low, high) => Math.min(Math.max(value, low), high);

/** Runs to its goal at a steady speed, within the room that things leave it. */
class Motor {
  low = -Infinity;
  high = Infinity;
  powered = false;
  /** The farthest that its goal has been from it as the torque came on. */
  jump = 0;
  #at = seconds();

  constructor(position, speed) {
    Object.assign(this, { position, goal: position, speed });
  }

  power(on) {
    if (on && !this.powered) this.jump = Math.max(this.jump, Math.abs(this.goal - this.position));
    this.powered = on;
  }

  advance() {
    const reach = this.speed * (seconds() - this.#at);
    this.#at = seconds();
    if (this.powered)
      this.position = hold(this.position + hold(this.goal - this.position, -reach, reach), this.low, this.high);
    return Math.round(this.position);
  }

  get blocked() {
    return this.powered && this.goal !== this.position && hold(this.goal, this.low, this.high) === this.position;
  }
}

function crc(bytes, start, step) {
  step.table ??= Array.from({ length: 256 }, (_, byte) => Array.from({ length: 8 }).reduce(step.bit, step.first(byte)));
  const sum = bytes.reduce((value, byte) => step.byte(step.table, value, byte), start);
  return [sum & 0xff, sum >> 8];
}
const MODBUS = {
  first: (byte) => byte,
  bit: (value) => (value >>> 1) ^ (value & 1 && 0xa001),
  byte: (table, value, byte) => (value >>> 8) ^ table[(value ^ byte) & 0xff],
};
const ROBOTIS = {
  first: (byte) => byte << 8,
  bit: (value) => ((value << 1) ^ (value & 0x8000 && 0x8005)) & 0xffff,
  byte: (table, value, byte) => ((value << 8) ^ table[(value >> 8) ^ byte]) & 0xffff,
};
const sealed = (bytes, seal) => Buffer.from([...bytes, ...seal(bytes)]);
const modbus = (bytes) => sealed(bytes, () => crc(bytes, 0xffff, MODBUS));
const robotis = (bytes) => sealed(bytes, () => crc(bytes, 0, ROBOTIS));
const feetech = (bytes) => sealed(bytes, () => [255 - (bytes.slice(2).reduce((sum, byte) => sum + byte) % 256)]);

export class RobotiqStandIn {
  /** The writes that it took. */
  writes = [];
  /** Activations, each of which would drop what it holds. */
  sweeps = 0;
  fault = 0;
  active = true;
  force;
  #going = false;
  #request = 0;
  #readyAt = 0;

  /** @param motor counts from 3, open, to 230. */
  constructor(motor = new Motor(3, 1500)) {
    this.motor = motor;
  }

  get powered() {
    return this.active;
  }

  /** Leaves it as after its supply was off. */
  brownOut() {
    this.active = this.#going = false;
    this.motor.power(false);
  }

  lengthOf(bytes) {
    return bytes[1] === 16 ? 9 + (bytes[6] ?? 0) : 8;
  }

  answer(request) {
    if (request[0] !== 9 || !modbus([...request.subarray(0, -2)]).equals(request)) return undefined;
    const position = this.motor.advance();
    if (request[1] === 16 && request.readUInt16BE(2) === 1000) {
      this.#take(request.subarray(7, 13));
      return modbus([...request.subarray(0, 6)]);
    }
    if (request[1] !== 4 || request.readUInt16BE(2) !== 2000) return undefined;
    const { blocked, goal } = this.motor;
    const found = blocked ? (goal > position ? 2 : 1) : Math.abs(goal - position) <= (this.motor.play ?? 0) ? 3 : 0;
    const stage = this.active ? (seconds() < this.#readyAt ? 1 : 3) : 0;
    const status = Number(this.active) | (stage << 4) | (this.#going ? 8 | (found << 6) : 0);
    return modbus([9, 4, 6, status, 0, this.fault, this.#request, position, blocked ? 60 : 0]);
  }

  #take(bytes) {
    const [action, , , request, , force] = bytes;
    this.writes.push(bytes);
    if (action & 1 && !this.active) {
      this.sweeps++;
      this.#readyAt = seconds() + 0.1;
      Object.assign(this.motor, { position: 3, high: Infinity });
    }
    if (!(action & 1)) this.fault = 0;
    this.active = (action & 1) === 1;
    this.#going = this.active && (action & 8) === 8;
    [this.#request, this.force] = [request, force];
    this.motor.goal = hold(request, 3, 230);
    this.motor.powered = this.#going;
  }
}

class Servo {
  table = Buffer.alloc(256);
  /** The address of each write that it took. */
  writes = [];
  celsius = 35;
  fault = 0;

  /** Its old goal is far away, as after the servo was turned by hand. */
  constructor(position) {
    this.motor = new Motor(position, 8000);
    this.motor.goal = position + 600;
  }

  get powered() {
    return this.motor.powered;
  }

  brownOut() {
    this.motor.power(false);
  }
}

/** An XL330 in current-based position mode. */
export class DynamixelStandIn extends Servo {
  reboots = 0;

  constructor(position) {
    super(position);
    this.table.writeUInt16LE(1200, 0);
    this.table[11] = 5;
    for (const [value, ...addresses] of [
      [885, 36, 100],
      [1750, 38, 102],
      [445, 44],
    ])
      for (const address of addresses) this.table.writeUInt16LE(value, address);
  }

  get force() {
    return this.table.readUInt16LE(this.table[11] === 5 ? 102 : 100);
  }

  lengthOf(bytes) {
    return bytes.length < 7 ? Infinity : 7 + bytes.readUInt16LE(5);
  }

  answer(request) {
    if (request[4] !== 1 || !robotis([...request.subarray(0, -2)]).equals(request)) return undefined;
    const body = [...request.subarray(7, -2)].filter(
      (_, at, all) => all.slice(Math.max(at - 3, 0), at).join() !== "255,255,253",
    );
    const [instruction, low, high, ...rest] = body;
    const address = low + 256 * high;
    this.#refresh();
    let [error, data] = [0, []];
    if (instruction === 2) data = [...this.table.subarray(address, address + rest[0])];
    else if (instruction === 3) error = this.#take(address, rest);
    else if (instruction === 8) [this.fault, this.motor.powered, this.reboots] = [0, false, this.reboots + 1];
    const plain = [0x55, error | (this.fault && 0x80), ...data];
    const reply = plain.flatMap((byte, at) =>
      plain.slice(Math.max(at - 2, 0), at + 1).join() === "255,255,253" ? [byte, 253] : byte,
    );
    return robotis([255, 255, 253, 0, 1, reply.length + 2, 0, ...reply]);
  }

  #refresh() {
    const { table, motor } = this;
    table.writeInt32LE(motor.advance(), 132);
    table.writeInt32LE(motor.goal, 116);
    table.writeInt16LE(motor.blocked ? -this.force : 0, table[11] === 5 ? 126 : 124);
    [table[64], table[70], table[146]] = [Number(motor.powered), this.fault, this.celsius];
  }

  #take(address, bytes) {
    if (address < 64 && this.powered) return 7;
    if (address === 116 && this.table[98] === 255) return 4;
    this.writes.push(address);
    this.table.set(bytes, address);
    this.motor.goal = this.table.readInt32LE(116);
    this.motor.power(this.table[64] === 1);
    return 0;
  }
}

/** An STS3215 that holds a LeRobot calibration. */
export class StsServo extends Servo {
  constructor(position, { homing_offset = 0, range_min = 0, range_max = 4095 } = {}) {
    super(position);
    const offset = Math.abs(homing_offset) + (homing_offset < 0 ? 2048 : 0);
    for (const [address, value] of [
      [3, 777],
      [9, range_min],
      [11, range_max],
      [16, 1000],
      [31, offset],
      [36, 80],
      [48, 1000],
    ])
      this.table.writeUInt16LE(value, address);
  }

  get force() {
    return this.table.readUInt16LE(48);
  }

  read(address, length) {
    const { table, motor } = this;
    table.writeUInt16LE(motor.advance(), 56);
    table.writeUInt16LE(motor.goal, 42);
    table.writeUInt16LE(motor.blocked ? 1024 + this.force : 0, 60);
    [table[40], table[63], table[65]] = [Number(motor.powered), this.celsius, this.fault];
    return [...table.subarray(address, address + length)];
  }

  write(address, bytes) {
    this.read(0, 0);
    this.writes.push(address);
    this.table.set(bytes, address);
    this.motor.goal = this.table.readUInt16LE(42);
    this.motor.power(this.table[40] === 1 || (this.wakesOnGoal === true && address === 41));
    this.onWrite?.(address);
    return [];
  }
}

export class FeetechStandIn {
  /** @param servos by id. */
  constructor(servos) {
    this.servos = servos;
  }

  lengthOf(bytes) {
    return 4 + (bytes[3] ?? 0);
  }

  answer(request) {
    if (!feetech([...request.subarray(0, -1)]).equals(request)) return undefined;
    const [id, , instruction, address, ...rest] = request.subarray(2, -1);
    const reply = (from, act) => {
      const data = this.servos[from] && act(this.servos[from]);
      return data ? feetech([255, 255, from, data.length + 2, this.servos[from].fault, ...data]) : Buffer.alloc(0);
    };
    const [length, ...more] = rest;
    if (instruction === 2) return reply(id, (servo) => servo.read(address, length));
    if (instruction === 3) return reply(id, (servo) => servo.write(address, rest));
    if (instruction === 0x82)
      return Buffer.concat(more.map((from) => reply(from, (servo) => servo.read(address, length))));
    while (instruction === 0x83 && more.length > 0) {
      const [to, ...bytes] = more.splice(0, 1 + length);
      this.servos[to]?.write(address, bytes);
    }
    return undefined;
  }
}
