"""Where a run's time goes."""

import time

READING, START_UP, COMPUTING, FIGURES, WRITING = PHASES = (
    "reading",
    "start-up",
    "computing",
    "figures",
    "writing",
)


class Clock:
    """The engine starts while the layers are read, so start-up is only the wait that is left."""

    def __init__(self) -> None:
        self._seconds = dict.fromkeys(PHASES, 0.0)
        self._phase, self._since = READING, time.perf_counter()

    def turn_to(self, phase: str) -> None:
        now = time.perf_counter()
        self._seconds[self._phase] += now - self._since
        self._phase, self._since = phase, now

    def summary(self) -> str:
        self.turn_to(self._phase)
        return "Seconds: " + ", ".join(f"{phase} {s:.2f}" for phase, s in self._seconds.items())
