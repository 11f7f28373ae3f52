"""A stand-in for three releases of Isaac GR00T's server, on pyzmq and their encoders: PORT n1.5|n1.6|n1.7 [TOKEN]."""

import io
import sys
from typing import Any

import msgpack
import msgpack_numpy
import numpy as np
import zmq
from numpy.typing import NDArray
from stub_model import act

PROMPT = "annotation.human.action.task_description"
NAMES = ["x", "y", "z", "roll", "pitch", "yaw", "gripper"]


def to_npy(array: NDArray[Any]) -> dict[str, object]:
    file = io.BytesIO()
    np.save(file, array)
    return {"__ndarray_class__": True, "as_npy": file.getvalue()}


def from_npy(fields: dict[str, Any]) -> object:
    return np.load(io.BytesIO(fields["as_npy"])) if "__ndarray_class__" in fields else fields


def get_action(data: dict[str, Any], release: str) -> object:
    if release == "n1.5":
        (prompt,) = data[PROMPT]
        rows = act(data, prompt)
        # One array lies column by column in memory, and the other has lost its last axis.
        return {"action.hand": np.asfortranarray(rows[:, :-1]), "action.gripper": rows[:, -1]}
    observation = data["observation"]
    assert all(video.dtype == np.uint8 and video.ndim == 5 for video in observation["video"].values())
    assert all(state.dtype == np.float32 and state.ndim == 3 for state in observation["state"].values())
    ((prompt,),) = observation["language"][PROMPT]
    action = dict(zip(NAMES, np.split(act(observation, prompt)[None], range(1, 7), axis=2), strict=True))
    if prompt == "pickle":
        action["x"] = action["x"].astype(object)
    return action, {}


def main(port: str, release: str, token: str | None = None) -> None:
    encode, decode, mark = to_npy, from_npy, "__ModalityConfig_class__"
    if release == "n1.7":
        encode, decode, mark = msgpack_numpy.encode, msgpack_numpy.decode, "__ModalityConfig__"
    socket = zmq.Context().socket(zmq.REP)
    socket.bind(f"tcp://127.0.0.1:{port}")
    while True:
        reply: object
        try:
            request = msgpack.unpackb(socket.recv(), object_hook=decode)
            if token is not None and request.get("api_token") != token:
                raise PermissionError(f"Unauthorized: {request.get('api_token')}")
            if request["endpoint"] == "get_modality_config":
                reply = {"video": {mark: True, "as_json": {"delta_indices": [0]}}}
            else:
                assert request["endpoint"] == "get_action"
                reply = get_action(request["data"], release)
        except Exception as error:
            reply = {"error": str(error)}
        socket.send(msgpack.packb(reply, default=encode))


if __name__ == "__main__":
    main(*sys.argv[1:])
