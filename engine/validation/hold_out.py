"""The one way that samples are held out. A model sees only a split's `train`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..parallel import spread
from ..runtime.arrays import Flags
from ..runtime.progress import SILENT, Progress
from ..samples import Samples


@dataclass(frozen=True)
class Split[Kind: Samples]:
    samples: Kind
    held_out: Flags
    number: int = 0

    @property
    def train(self) -> Kind:
        return self.samples.subset(~self.held_out)

    @property
    def test(self) -> Kind:
        return self.samples.subset(self.held_out)


def hold_out[Kind: Samples, Case, Result](
    trial: Callable[[Case, Split[Kind]], Result],
    cases: Sequence[Case],
    samples: Kind,
    splits: Sequence[Flags],
    progress: Progress = SILENT,
    in_processes: bool = False,
    library_of: Callable[[Case], str | None] = lambda case: None,
) -> Iterator[tuple[Case, Flags, Result]]:
    """The trial of each case, split by split. The work is shared as `spread` shares it."""
    tasks = [(case, held_out, n) for n, held_out in enumerate(splits) for case in cases]
    results = spread(
        partial(_tried, trial, samples), tasks, progress, in_processes, lambda t: library_of(t[0])
    )
    return ((*task[:2], result) for task, result in zip(tasks, results, strict=True))


def _tried[Result](trial: Callable[..., Result], samples: Samples, task: tuple[Any, ...]) -> Result:
    return trial(task[0], Split(samples, *task[1:]))
