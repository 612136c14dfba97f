"""How a long job tells its caller where it is and what it chose."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

REPORTING = "Writing the report"


@dataclass(frozen=True)
class Progress:
    """`send` gets ("progress", fraction), ("stage", text), ("note", text) or ("warning", text)."""

    send: Callable[[str, float | str], None]
    start: float = 0.0
    end: float = 1.0

    def update(self, fraction: float) -> None:
        self.send("progress", self._overall(fraction))

    def stage(self, name: str, start: float, end: float) -> Progress:
        """Announce a stage that takes the given share of this one, and return its progress."""
        self.send("stage", name)
        self.update(start)
        return replace(self, start=self._overall(start), end=self._overall(end))

    def note(self, text: str) -> None:
        self.send("note", text)

    def warn(self, text: str) -> None:
        self.send("warning", text)

    def _overall(self, fraction: float) -> float:
        return self.start + fraction * (self.end - self.start)


SILENT = Progress(lambda kind, content: None)
