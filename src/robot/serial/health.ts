import type { MotorState } from "./device.js";

/** Servos are known to give a wild temperature or status for one reading. */
const READINGS_TO_BELIEVE = 3;
const WARN_BELOW_CELSIUS = 5;

/** Watches one motor's heat, faults and torque. */
export class Health {
  /** What is wrong, to follow the motor's name. */
  trouble: string | undefined;
  /** The first reading counts at once, so that a start is not let through on it. */
  #bad = READINGS_TO_BELIEVE - 1;
  #warm = 0;
  #hot = false;
  #wasPowered = false;
  #dropped = false;

  constructor(
    private readonly hotCelsius: number,
    private readonly warn: (text: string) => void,
  ) {}

  take({ powered, celsius = Number.NEGATIVE_INFINITY, fault }: MotorState): void {
    const coolCelsius = this.hotCelsius - WARN_BELOW_CELSIUS;
    if (celsius < coolCelsius - WARN_BELOW_CELSIUS) this.#warm = 0;
    else if (celsius >= coolCelsius && ++this.#warm === READINGS_TO_BELIEVE)
      this.warn(`is at ${celsius} °C. At ${this.hotCelsius} °C (serial.hotCelsius) a stop is latched.`);

    const hot = celsius >= (this.#hot ? coolCelsius : this.hotCelsius);
    const seen = hot
      ? `is too hot: it reached ${this.hotCelsius} °C (serial.hotCelsius). Let it cool below ${coolCelsius} °C`
      : fault;
    this.#bad = seen === undefined ? 0 : this.#bad + 1;
    this.#dropped ||= this.#wasPowered && !powered;
    this.#wasPowered = powered;
    const believed = this.#dropped || this.#bad >= READINGS_TO_BELIEVE;
    this.#hot = hot && believed;
    const otherwise = this.#dropped ? "lost its torque, as when its supply dips. Check its power" : undefined;
    this.trouble = believed ? (seen ?? otherwise) : undefined;
  }

  /** A person has seen that the torque went, or it is about to be released on purpose. */
  excuse(): void {
    this.#dropped = this.#wasPowered = false;
  }
}
