"""A 1 kHz arm for latency.js, which times each command from the joint sample that caused it.

The time runs from just before the sample is published to the middleware's stamp of the command's arrival. A moving
reflex answers each sample with one command, so they pair up in order. That is checked for each block of samples, and
a block in which the counts differ is left out.

It prints "moving" once commands flow. After a number on standard input it times that many samples, and prints
their microseconds as JSON.
"""

import json
import select
import sys
import time

import rclpy
from joint_sender import PERIOD_NANOS, FastArm

BLOCK_SAMPLES = 250
PATIENCE_NANOS = 200_000_000


def drain(arm: FastArm, owed: int) -> list[int]:
    """Sends nothing until the commands still owed have come."""
    arrivals = arm.take()
    deadline = time.monotonic_ns() + PATIENCE_NANOS
    while len(arrivals) < owed and time.monotonic_ns() < deadline:
        time.sleep(PERIOD_NANOS / 4e9)
        arrivals += arm.take()
    return arrivals


def block(arm: FastArm) -> list[float]:
    """Nothing if the samples and the commands do not pair up."""
    sent: list[int] = []
    arrivals: list[int] = []
    arm.due = time.monotonic_ns()
    for _ in range(BLOCK_SAMPLES):
        arm.wait()
        arrivals += arm.take()
        sent.append(arm.publish())
    arrivals += drain(arm, len(sent) - len(arrivals))
    if len(arrivals) != len(sent):
        return []
    micros = [(arrival - sending) / 1e3 for sending, arrival in zip(sent, arrivals, strict=True)]
    return micros if min(micros) > 0 else []


def main() -> None:
    rclpy.init(args=[])
    arm = FastArm("latency_arm")
    commands = 0
    while not select.select([sys.stdin], [], [], 0)[0]:
        arm.wait()
        before, commands = commands, commands + len(arm.take())
        if before < BLOCK_SAMPLES <= commands:
            print(json.dumps("moving"), flush=True)
        arm.publish()

    blocks = max(1, int(sys.stdin.readline()) // BLOCK_SAMPLES)
    drain(arm, BLOCK_SAMPLES)
    began = time.monotonic()
    micros = [each for _ in range(blocks) for each in block(arm)]
    sent = blocks * BLOCK_SAMPLES
    print(json.dumps({"micros": micros, "sent": sent, "rateHz": sent / (time.monotonic() - began)}), flush=True)
    while True:
        arm.wait()
        arm.take()
        arm.publish()


if __name__ == "__main__":
    main()
