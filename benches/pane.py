"""Drives the review pane in a pseudo-terminal. Needs pyte."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time
from pathlib import Path

import pyte
from common import CLOSECALL

TIMEOUT = 120  # seconds


class Pane:
    def __init__(self, folder: Path, *words: str) -> None:
        self.screen = pyte.Screen(80, 24)
        self.stream = pyte.ByteStream(self.screen)
        self.terminal, inside = pty.openpty()
        fcntl.ioctl(inside, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        self.read_at = time.perf_counter()
        command = ["setsid", "--ctty", str(CLOSECALL), *words]
        self.process = subprocess.Popen(command, cwd=folder, stdin=inside, stdout=inside, stderr=inside)
        os.close(inside)

    def seconds_until(self, text: str, keys: str = "") -> float:
        """From sending `keys` to the arrival of the bytes that put `text` on the screen."""
        start = time.perf_counter()
        os.write(self.terminal, keys.encode())
        while not any(text in line for line in self.lines()):
            if not self.read(TIMEOUT) or time.perf_counter() - start > TIMEOUT:
                raise SystemExit(f"no {text!r} in:\n" + "\n".join(self.lines()))
        return self.read_at - start

    def lines(self) -> list[str]:
        return ["".join(self.screen.buffer[row][column].data for column in range(80)) for row in range(24)]

    def read(self, timeout: float) -> bool:
        ready = bool(select.select([self.terminal], [], [], timeout)[0])
        if ready:
            self.read_at = time.perf_counter()
            self.stream.feed(os.read(self.terminal, 1 << 16))
        return ready

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024

    def quit(self) -> None:
        self.process.terminate()
        self.process.wait()
        os.close(self.terminal)
