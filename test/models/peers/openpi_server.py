"""A stand-in for openpi's server, on openpi-client's own codec: PORT [COLUMNS]."""

import sys
import traceback

from openpi_client import msgpack_numpy
from stub_model import act
from websockets.sync.server import ServerConnection, serve


def main(port: str, columns: str = "7") -> None:
    def attend(socket: ServerConnection) -> None:
        socket.send(msgpack_numpy.packb({}))
        for message in socket:
            try:
                observation = msgpack_numpy.unpackb(message)
                reply = {"actions": act(observation, observation["prompt"], int(columns))}
            except Exception:
                socket.send(traceback.format_exc())
                socket.close(1011)
                return
            socket.send(msgpack_numpy.packb({**reply, "server_timing": {"infer_ms": 1.0}}))

    with serve(attend, "127.0.0.1", int(port), compression=None, max_size=None) as server:
        server.serve_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])
