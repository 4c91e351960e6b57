"""A worker's calls take turns. Threads that shared the interpreter would all finish late."""

import threading
import time

LONGEST_TURN = 0.025  # seconds; after that, whatever holds a call up, the next one starts beside it

_held = threading.local()


class Turns:
    def __init__(self) -> None:
        self._line = threading.Lock()
        self._given_up = threading.Event()
        self._ends = 0.0

    def take(self) -> None:
        with self._line:
            self._given_up.wait(self._ends - time.monotonic())
            _held.turn = self._given_up = threading.Event()
            self._ends = time.monotonic() + LONGEST_TURN


def give_way() -> None:
    """Ends this thread's turn, if it has one: it has answered, or must wait for a server."""
    if turn := getattr(_held, "turn", None):
        turn.set()
