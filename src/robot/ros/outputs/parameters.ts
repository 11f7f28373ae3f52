import { setTimeout as wallSleep } from "node:timers/promises";
import { Refusal } from "../../../core/errors.js";
import type { RosNode, ServiceClient } from "../node.js";
import { wallSeconds } from "../wall-clock.js";

interface ParameterValue {
  readonly type: number;
  readonly bool_value: boolean;
  readonly integer_value: number | bigint | string;
  readonly double_value: number;
  readonly string_value: string;
  readonly string_array_value: readonly string[];
}

/** From rcl_interfaces/ParameterType. */
const TYPES = { bool: 1, integer: 2, double: 3, string: 4, strings: 9 };
const POLL_MS = 10;
/** A request can be lost while the two nodes are still finding each other. */
const RETRY_SECONDS = 1;

/** Another node's parameters and services. A parameter that is not set, or is of another type, reads as undefined. */
export class Parameters {
  readonly #client: ServiceClient<{ names: string[] }, { values: readonly ParameterValue[] }>;
  #deadline = 0;

  constructor(
    ros: Pick<RosNode, "client">,
    readonly node: string,
    private readonly closed: () => boolean,
  ) {
    this.#client = ros.client("rcl_interfaces/srv/GetParameters", `${node}/get_parameters`);
  }

  get available(): boolean {
    return this.#client.available;
  }

  /** Everything from now on must be over in this many of the wall's seconds. */
  allow(seconds: number): void {
    this.#deadline = wallSeconds() + seconds;
  }

  /** False if time ran out first. */
  async until(done: () => boolean): Promise<boolean> {
    for (;;) {
      if (this.closed()) throw new Refusal("interrupted", "Pawl was stopped while it waited for the arm's controller.");
      if (done()) return true;
      if (wallSeconds() > this.#deadline) return false;
      await wallSleep(POLL_MS);
    }
  }

  /** For a request that may be repeated. */
  async call<Request, Response>(client: ServiceClient<Request, Response>, request: Request): Promise<Response> {
    while (await this.until(() => client.available)) {
      const response = await client.call(request, RETRY_SECONDS).catch(() => wallSleep(POLL_MS));
      if (response !== undefined) return response;
      if (wallSeconds() > this.#deadline) break;
    }
    throw new Refusal(
      "controllerUnread",
      `${this.node} (ros.arm.node) does not answer, so its settings cannot be checked. ` +
        "Start the controller, or set ros.arm.node to its name in `ros2 node list`.",
    );
  }

  async flag(name: string): Promise<boolean | undefined> {
    const value = await this.#read(name);
    return value?.type === TYPES.bool ? value.bool_value : undefined;
  }

  async number(name: string): Promise<number | undefined> {
    const value = await this.#read(name);
    if (value?.type === TYPES.integer) return Number(value.integer_value);
    return value?.type === TYPES.double && Number.isFinite(value.double_value) ? value.double_value : undefined;
  }

  async text(name: string): Promise<string | undefined> {
    const value = await this.#read(name);
    return (value?.type === TYPES.string && value.string_value) || undefined;
  }

  async texts(name: string): Promise<readonly string[] | undefined> {
    const value = await this.#read(name);
    return value?.type === TYPES.strings && value.string_array_value.length > 0 ? value.string_array_value : undefined;
  }

  /** One at a time, because a node answers nothing at all if one of the names is not declared. */
  async #read(name: string): Promise<ParameterValue | undefined> {
    return (await this.call(this.#client, { names: [name] })).values[0];
  }
}
