"""Run a command in a new network namespace: loopback.py CHANNEL_FD PORT COMMAND...

`unshare` has created the namespace. This script enables its loopback interface, listens on PORT, and sends the
listening socket over CHANNEL_FD to the test process, which serves the mock model from outside the namespace.
"""

import fcntl
import os
import socket
import struct
import sys

SIOCSIFFLAGS = 0x8914
IFF_UP = 1

if __name__ == "__main__":
    channel_fd, port, *command = sys.argv[1:]
    with socket.socket() as listener, socket.socket(fileno=int(channel_fd)) as channel:
        fcntl.ioctl(listener, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
        listener.bind(("127.0.0.1", int(port)))
        listener.listen()
        socket.send_fds(channel, [b"listening"], [listener.fileno()])
    os.execvp(command[0], command)
