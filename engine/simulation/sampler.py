"""Turns an image, known cells and settings into what the kernel takes, and runs it."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..runtime.arrays import Flags, Floats, Integers
from . import kernel
from .grid_statistics import image_semivariances
from .histograms import Histograms
from .interleaved_image import BATCH, LEVELS, InterleavedImage
from .neighbourhood import FEEDBACK_TILE, IS_SAMPLE, UNKNOWN, Adaptation, Offsets, Search
from .settings import Settings
from .training_image import TrainingImage
from .weights import coarseness, draw_path, with_sweeps

# So many cells in a row of the path, which lie far apart, scan the same places, in cache.
_SHARING = 64


class Realisation(NamedTuple):
    """`sources` has each cell's flat index in the image, or -1 if it wasn't simulated."""

    values: Floats
    sources: Integers


class Task(NamedTuple):
    """On the grid: the cells to fill, the samples' values and scores or NaN, and the guide."""

    wanted: Flags
    values: Floats
    scores: Floats
    guide: Floats | None
    path_weights: Floats | None


class Sampler:
    def __init__(
        self,
        image: TrainingImage,
        task: Task,
        are_classes: bool,
        settings: Settings,
        histograms: Histograms | None,
    ) -> None:
        self._image, self._task, offsets = image, task, Offsets.of(settings)
        reach, coded = int(offsets.rows.max()), _coding(image.scores, are_classes)
        pattern, self._open = coded(image.scores), task.wanted & np.isnan(task.values)
        self._interleaved = InterleavedImage(
            pattern, None if image.guide is None else coded(image.guide), reach
        )
        samples = np.nan_to_num(coded(task.scores) + IS_SAMPLE, nan=UNKNOWN)
        self._grid = np.pad(samples.astype(np.int16), reach, constant_values=UNKNOWN)
        self._unpadded = (slice(reach, -reach),) * 2
        self._search = Search(
            offsets.rows * self._grid.shape[1] + offsets.columns,
            offsets.rows * self._interleaved.row_step + offsets.columns * BATCH,
            offsets.rows * pattern.shape[2] + offsets.columns,
            *offsets,
            int(np.sum(offsets.rings <= settings.radius)),
            settings.nodes,
            float(settings.sample_weight),
        )
        self._adaptation = _adaptation(pattern[0], are_classes, reach, settings)
        self._match = kernel.Match(
            are_classes,
            int(settings.threshold * kernel.FARTHEST),
            0.0 if image.guide is None else float(settings.guide_weight),
            settings.continuations,
            BATCH,
        )

        rows, columns = np.nonzero(self._open)
        self._levels = coarseness(rows, columns, settings.coarse_levels)
        self._weights = (
            np.ones(len(rows)) if task.path_weights is None else task.path_weights[self._open]
        )
        effort = settings.coarse_effort ** np.arange(settings.coarse_levels + 1.0)
        per_scan = BATCH * self._interleaved.known_share
        self._scans = (settings.most_candidates or math.inf) * effort / per_scan
        self._most_scans = settings.scan_fraction * np.isfinite(pattern).sum() / per_scan
        # The image has few places as rich as a peak, so it takes more candidates to meet one.
        guides = np.zeros(len(rows)) if task.guide is None else task.guide[self._open]
        rarity = np.exp(guides.clip(0, 4) ** 2 / 2).astype(np.float32) / 2
        cells = (rows + reach) * self._grid.shape[1] + columns + reach
        across = self._open.shape[1] // FEEDBACK_TILE + 1
        tiles = rows // FEEDBACK_TILE * across + columns // FEEDBACK_TILE
        self._steps = (
            cells.astype(np.int32),
            tiles.astype(np.int32),
            (guides if task.guide is None else coded(guides)).astype(np.int16),
            rarity.clip(1, settings.peak_effort),
        )
        self._sweeps = settings.sweeps
        is_free = not are_classes and np.isnan(task.values).all() and task.guide is None
        self._histograms = histograms
        self._keeps_histogram = settings.keeps_histogram and (histograms is not None or is_free)

    def realise(self, rng: np.random.Generator, number: int | None = None) -> Realisation:
        """With their `number`s, a few realisations span the ways of siting evenly."""
        interleaved, values = (
            self._interleaved,
            np.where(self._task.wanted, self._task.values, np.nan),
        )
        sources = np.full(self._grid.shape, -1, dtype=np.int32)
        if len(self._levels):
            order = draw_path(self._weights, self._levels, rng)
            order, levels = with_sweeps(order, self._levels, self._sweeps, rng)
            cells, tiles, guides, rarity = (column[order] for column in self._steps)
            scans = np.minimum(self._scans[levels] * rarity, self._most_scans)
            scans, count = np.ceil(scans).astype(np.int32), len(order)
            firsts = rng.integers(
                len(interleaved.usable), size=count // _SHARING + 1, dtype=np.int32
            )
            draws = firsts.repeat(_SHARING)[:count] * BATCH + rng.integers(
                BATCH, size=count, dtype=np.int32
            )
            flat = (
                interleaved.values.ravel(),
                interleaved.guides.ravel(),
                interleaved.starts,
                interleaved.sources.ravel(),
            )
            kernel.sample_directly(
                self._grid.flatten(),
                sources.ravel(),
                kernel.Path(cells, tiles, guides, draws, scans),
                self._search,
                self._adaptation,
                kernel.Image(*flat, interleaved.places, rng.permutation(interleaved.usable)),
                self._match,
            )
        sources = sources[self._unpadded]
        values[self._open] = self._image.values.ravel()[sources[self._open]]
        if self._keeps_histogram and len(self._levels):
            # The best match is rarely an extreme one, which would wear the peaks down.
            order = np.argsort(self._image.scores.ravel()[sources[self._open]])
            matched = np.empty(len(order), dtype=np.float32)
            matched[order] = (
                self._histograms.draw(number, rng)
                if self._histograms
                else self._image.stretch(len(order), rng)
            )
            values[self._open] = matched
        return Realisation(values, sources)


def _coding(scores: Floats, are_classes: bool) -> Callable[[Floats], Floats]:
    """From scores to the whole numbers that the kernel compares. NaN stays NaN."""
    known = scores[~np.isnan(scores)]
    if are_classes:
        classes = np.unique(known)
        return lambda some: np.where(np.isnan(some), np.nan, np.searchsorted(classes, some))
    low, span = known.min(), np.ptp(known) or 1.0
    return lambda some: ((some - low) / span * LEVELS).clip(0, LEVELS).round()


def _adaptation(pattern: Floats, are_classes: bool, reach: int, settings: Settings) -> Adaptation:
    known = pattern[~np.isnan(pattern)]
    shares = np.bincount(known.astype(int)) / len(known)
    uniform, complex_, between = settings.feedback_intervals
    return Adaptation(
        settings.adaptive,
        are_classes,
        float((1 - shares @ shares) / 2 if are_classes else known.var()) or 1.0,
        (float(settings.variance_thresholds[0]), float(settings.variance_thresholds[1])),
        np.array([*settings.radius_factors, 1.0]),
        np.array([*settings.node_factors, 1.0]),
        np.array([uniform, complex_, between, between]),
        image_semivariances(pattern, np.sqrt(np.arange(8 * reach**2 + 1)), are_classes),
    )
