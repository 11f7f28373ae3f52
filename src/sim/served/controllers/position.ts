import { OUTPUTS } from "../names.js";
import { type Controller, type ControllerHost, type Motion, ramp } from "./controller.js";
import { declare } from "./parameters.js";

/** Hears a forward position controller's topic. A command of the wrong length deactivates it for good. */
export function listenForPositions(
  host: ControllerHost,
  topic: string,
  count: number,
  take: (positions: number[]) => void,
): void {
  let active = true;
  host.bus.listen<{ data: Float64Array }>("std_msgs/msg/Float64MultiArray", topic, 10, ({ data }) => {
    active &&= data.length === count;
    if (!active) host.reject(`${topic} is deactivated: it was sent a command that does not hold ${count} values.`);
    else if (!data.every(Number.isFinite)) host.reject(`${topic} was sent a value that is not finite.`);
    else take([...data]);
  });
}

/** ros2_control's forward position controller. The drives spread each step over one period, and keep the last value. */
export class PositionController implements Controller {
  readonly #host: ControllerHost;
  #move: { readonly from: readonly number[]; readonly to: readonly number[]; readonly at: number };

  constructor(host: ControllerHost) {
    const { node, topic } = OUTPUTS.position;
    const { positions } = host.measured();
    this.#host = host;
    this.#move = { from: positions, to: positions, at: host.now() };
    declare(host, node, {}, { joints: host.joints, interface_name: "position" });
    listenForPositions(host, topic, host.joints.length, (to) => {
      this.#move = { from: this.drive().positions, to, at: host.now() };
    });
  }

  drive(): Motion {
    const { from, to, at } = this.#move;
    return ramp(from, to, this.#host.tickSeconds, this.#host.now() - at);
  }
}
