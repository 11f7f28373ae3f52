"""Stands in for systemd's end of NOTIFY_SOCKET: prints each datagram as a JSON string."""

import json
import socket
import sys

with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
    listener.bind(sys.argv[1].replace("@", "\0"))
    print(json.dumps("bound"), flush=True)
    while True:
        print(json.dumps(listener.recv(4096).decode()), flush=True)
