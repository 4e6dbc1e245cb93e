"""A program in a pseudo-terminal."""

import fcntl
import os
import select
import struct
import subprocess
import termios
import time
from contextlib import contextmanager


class Terminal:
    def __init__(self, descriptor, process):
        self.descriptor, self.process = descriptor, process
        self.unread = b""

    def type(self, keys):
        os.write(self.descriptor, keys.encode())

    def read_until(self, text):
        """What has been printed since the last call, up to the end of the text."""
        deadline = time.monotonic() + 60
        while text.encode() not in self.unread:
            assert select.select([self.descriptor], [], [], max(deadline - time.monotonic(), 0))[0], (
                self.unread
            )
            self.unread += os.read(self.descriptor, 65536)
        before, found, self.unread = self.unread.partition(text.encode())
        return (before + found).decode().replace("\r\n", "\n")


@contextmanager
def in_terminal(command, folder, *, columns=80, stdout=None):
    """The folder is its home too."""
    ours, theirs = os.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    process = subprocess.Popen(
        ["setsid", "--ctty", *command],
        stdin=theirs,
        stdout=stdout or theirs,
        stderr=theirs,
        cwd=folder,
        env={"HOME": str(folder), "PATH": os.environ["PATH"], "TERM": "xterm", "LANG": "C"},
    )
    try:
        yield Terminal(ours, process)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
