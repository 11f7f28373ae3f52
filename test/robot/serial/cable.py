"""Joins standard input and output to a new pseudo-terminal, linked at the path that is given. Node cannot make one."""

import os
import select
import sys
import tty
from pathlib import Path

near, far = os.openpty()
tty.setraw(far)
Path(sys.argv[1]).symlink_to(os.ttyname(far))
print("ready", file=sys.stderr, flush=True)
while True:
    for source in select.select([0, near], [], [])[0]:
        data = os.read(source, 4096)
        if not data:
            sys.exit()
        os.write(near if source == 0 else 1, data)
