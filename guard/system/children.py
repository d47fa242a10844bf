"""Runs a program on Windows, where pipes cannot be polled and so each has a thread."""

from __future__ import annotations

import os
import queue
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from threading import Thread
from typing import IO

assert sys.platform == "win32"

Sink = Callable[[bytes], object]
_BLOCK, _BLOCKS_AHEAD = 1 << 16, 64
_GLANCE = 0.05  # seconds; the hook's alarm cannot end a longer wait


def run(argv: Sequence[str], env: Mapping[str, str], feed: bytes, sinks: Sequence[Sink], deadline: float) -> int | None:
    process, pieces = _start(argv, env), queue.Queue[tuple[int, bytes]](_BLOCKS_AHEAD)

    def drain(number: int, pipe: IO[bytes]) -> None:
        with pipe:
            while piece := pipe.read(_BLOCK):
                pieces.put((number, piece))
        pieces.put((number, b""))

    def send(pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:  # the program has stopped reading, and its status says why
            pipe.write(feed)

    try:
        Thread(target=send, args=(process.stdin,), daemon=True).start()
        for output in enumerate((process.stdout, process.stderr)):
            Thread(target=drain, args=output, daemon=True).start()
        still_open = 2
        while still_open and time.monotonic() < deadline:
            with suppress(queue.Empty):
                number, piece = pieces.get(timeout=_GLANCE)
                still_open -= not piece
                if piece:
                    sinks[number](piece)
        return None if still_open else process.wait()
    finally:
        process.kill()


def find(name: str) -> str | None:
    """Left to itself, Windows would prefer a program of that name in the working folder, which is the project."""
    folders = (folder.strip('"') for folder in os.environ.get("PATH", "").split(";"))
    places = (os.path.join(folder, f"{name}.exe") for folder in folders if os.path.isabs(folder))
    return next(filter(os.path.lexists, places), None)


def _start(argv: Sequence[str], env: Mapping[str, str]) -> subprocess.Popen[bytes]:
    if (program := find(argv[0])) is None:
        raise ChildProcessError(f"{argv[0]} is not on PATH")
    pipe, flags = subprocess.PIPE, subprocess.CREATE_NO_WINDOW
    try:
        return subprocess.Popen(
            [program, *argv[1:]], 0, stdin=pipe, stdout=pipe, stderr=pipe, env=env, creationflags=flags
        )
    except (OSError, ValueError) as error:
        raise ChildProcessError(error) from None
