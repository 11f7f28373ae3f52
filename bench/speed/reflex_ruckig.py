"""Times Ruckig's update on seven joints with a new target at every call, by Ruckig's own clock.

The first line of input is the job. Each later one is a range of its targets, so that Ruckig and the reflex take turns.
"""

import json
import sys

from ruckig import InputParameter, OutputParameter, Ruckig

JOINTS = 7


def main() -> None:
    job = json.loads(sys.stdin.readline())
    generator = Ruckig(JOINTS, job["periodSeconds"])
    state, result = InputParameter(JOINTS), OutputParameter(JOINTS)
    state.max_velocity = [job["velocity"]] * JOINTS
    state.max_acceleration = [job["acceleration"]] * JOINTS
    state.max_jerk = [job["jerk"]] * JOINTS
    state.current_position = job["targets"][0]
    for line in sys.stdin:
        micros: list[float] = []
        for target in job["targets"][slice(*json.loads(line))]:
            state.target_position = target
            generator.update(state, result)
            if not result.new_calculation:
                raise RuntimeError("Ruckig did not plan again for a new target")
            micros.append(result.calculation_duration)
            result.pass_to_input(state)
        print(json.dumps(micros), flush=True)


if __name__ == "__main__":
    main()
