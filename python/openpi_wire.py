"""The server's side of openpi's protocol: msgpack over a WebSocket, with arrays as maps of raw bytes."""

import logging
import threading
import time
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any, Protocol

import msgpack
import numpy as np
from numpy.typing import NDArray
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response
from websockets.sync.server import ServerConnection, serve

MAX_MESSAGE_BYTES = 64 << 20
INTERNAL_ERROR = 1011

log = logging.getLogger("pawl")


class BadObservationError(Exception):
    """The client's mistake, in words that say what to send instead."""


class Policy(Protocol):
    def metadata(self) -> Mapping[str, Any]: ...
    def reset(self) -> None: ...
    def infer(self, observation: Mapping[str, Any]) -> NDArray[np.float32]: ...


def _array_from(fields: dict[Any, Any]) -> object:
    if b"__ndarray__" not in fields:
        return fields
    dtype = np.dtype(fields[b"dtype"])
    if dtype.kind not in "buif":
        raise ValueError(f"an array of {dtype} is not one of numbers")
    return np.frombuffer(fields[b"data"], dtype).reshape(fields[b"shape"])


def _fields_of(array: NDArray[Any]) -> dict[bytes, object]:
    return {b"__ndarray__": True, b"data": array.tobytes(), b"dtype": array.dtype.str, b"shape": array.shape}


def decode(message: bytes | str) -> dict[str, Any]:
    try:
        observation = msgpack.unpackb(message, object_hook=_array_from)
    except (ValueError, TypeError, KeyError) as error:
        raise BadObservationError(f"The message is not openpi's msgpack: {error!r}") from error
    if not isinstance(observation, dict):
        raise BadObservationError("The message is not a map of keys to arrays")
    return observation


def _health(connection: ServerConnection, request: Request) -> Response | None:
    return connection.respond(HTTPStatus.OK, "OK\n") if request.path == "/healthz" else None


def serve_policy(policy: Policy, host: str, port: int) -> None:
    """Answers one call at a time, for ever. A new connection is the protocol's only way to reset the policy."""
    turn = threading.Lock()

    def converse(connection: ServerConnection) -> None:
        connection.send(msgpack.packb(policy.metadata()))
        for count, message in enumerate(connection):
            try:
                observation = decode(message)
                with turn:
                    started = time.monotonic()
                    if count == 0:
                        policy.reset()
                    actions = policy.infer(observation)
            except Exception as error:
                foreseen = isinstance(error, BadObservationError)
                log.error("%s", error, exc_info=not foreseen)
                # As openpi's own server reports an error: text, then this code.
                connection.send(str(error) if foreseen else f"{type(error).__name__}: {error}")
                connection.close(INTERNAL_ERROR)
                return
            timing = {"infer_ms": 1000 * (time.monotonic() - started)}
            connection.send(msgpack.packb({"actions": _fields_of(actions), "server_timing": timing}))

    def handle(connection: ServerConnection) -> None:
        try:
            converse(connection)
        except ConnectionClosed:
            log.debug("The client dropped the connection, as it does to give up on an answer")

    # Only a browser sends an Origin, and no web page has any business here.
    with serve(
        handle, host, port, origins=[None], compression=None, max_size=MAX_MESSAGE_BYTES, process_request=_health
    ) as server:
        log.info("Listening on ws://%s:%d", host, server.socket.getsockname()[1])
        server.serve_forever()
