"""Serves a scripted policy over openpi, on loopback, through openpi-client's own encoder."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Thread
from typing import Any

import numpy as np
from openpi_client import msgpack_numpy
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import ServerConnection, serve

from .spatial import Array

Policy = Callable[[dict[str, Any]], Array]


@contextmanager
def policy_server(new_policy: Callable[[], Policy]) -> Iterator[str]:
    """Yields the server's URL. Each connection gets a new policy."""

    def converse(connection: ServerConnection) -> None:
        policy = new_policy()
        packer = msgpack_numpy.Packer()
        with suppress(ConnectionClosed):
            connection.send(packer.pack({}))
            for request in connection:
                rows = policy(msgpack_numpy.unpackb(request))
                connection.send(packer.pack({"actions": rows.astype(np.float32)}))

    with serve(converse, "127.0.0.1", 0, compression=None, max_size=None) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}"
