"""KD-ADS from end to end: the image, the guide, the path's weights, and the realisations."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ..covariate import CovariateLayer
from ..errors import InputError
from ..geostats.declustering import declustering_weights
from ..geostats.interpolation import Interpolation
from ..geostats.sites import require_variation
from ..geostats.threshold import default_threshold
from ..geostats.transforms import NormalScores
from ..grid import WHOLE
from ..map_area import MapArea
from ..parallel import limited_threads, spread, thread_count
from ..runtime import limits
from ..runtime.arrays import Floats
from ..runtime.progress import Progress
from ..samples import Samples
from ..tables.names import listed
from .conditioning import Conditioning
from .grid_statistics import image_semivariances
from .guide import Guide, kriged_maps
from .histograms import Histograms
from .sampler import Sampler, Task
from .settings import RECOMMENDED, Settings
from .siting import SITINGS
from .training_image import TrainingImage
from .weights import weight_maps

_CELLS_AT_ONCE = 20_000_000


@dataclass(frozen=True)
class Simulation:
    """It needs samples, an `image` with NaN for no data, or both. Classes need the image.

    >>> from orefield.engine import Grid
    >>> places = np.random.default_rng(0).uniform(0, 100, (60, 2))
    >>> area = MapArea(Grid(0, 100, 5, 20, 20))
    >>> prepared = Simulation().prepare(area, Samples("Cu", places, places[:, 0]))
    >>> field = prepared.sampler().realise(prepared.generator(0)).values
    >>> bool(field[:, :10].mean() < field[:, 10:].mean())
    True
    """

    settings: Settings = RECOMMENDED
    are_classes: bool = False
    seed: int = 0
    sited_by_eye: bool | None = None  # where the ground itself looked rich. None is unknown

    def prepare(
        self,
        area: MapArea,
        samples: Samples | None = None,
        image: Floats | None = None,
        layers: Sequence[CovariateLayer] = (),
    ) -> PreparedSimulation:
        limits.require_simulable(area.grid.rows * area.grid.columns)
        if image is None and (samples is None or self.are_classes):
            raise InputError(
                "Give samples of a measurement, or a training image. Classes need the image."
            )
        has_guide = samples is not None and not self.are_classes and self.settings.textured
        if (layers or self.sited_by_eye) and not has_guide:
            raise InputError(
                "Covariates, and siting by eye, need samples of a measurement and the recommended "
                "protocol."
            )
        if image is not None and not np.fmax.reduce(image, None) > np.fmin.reduce(image, None):
            raise InputError("The training image has one value or none, and so no patterns.")
        return PreparedSimulation(self, area, samples, image, layers)


class PreparedSimulation:
    def __init__(
        self,
        model: Simulation,
        area: MapArea,
        samples: Samples | None,
        image: Floats | None,
        layers: Sequence[CovariateLayer],
    ) -> None:
        self.model, self.area, self.inside = model, area, area.inside(WHOLE)
        self._samples = samples
        self.data: Conditioning | None = None
        if samples:
            self.data = Conditioning.of(
                area.grid, samples.coordinates, samples.values, model.are_classes
            )
        self.guide: Guide | None = None
        self.is_own_image = image is None
        data, settings = self.data, model.settings
        if data is None or model.are_classes:
            if image is None:
                raise InputError("Classes, or a simulation without samples, need a training image.")
            self.image = TrainingImage.plain(image)
            if data and len(strangers := np.setdiff1d(data.values.astype(image.dtype), image)):
                raise InputError(
                    "The training image lacks these classes of the samples: "
                    f"{listed([f'{code:g}' for code in strangers], 10)}."
                )
            return
        if len(data.values) < limits.MIN_VARIOGRAM_SAMPLES:
            raise InputError(
                f"Too few samples: a simulation needs them in {limits.MIN_VARIOGRAM_SAMPLES} "
                f"different cells, and they are in {len(data.values)}."
            )
        require_variation(data.values)
        if settings.textured and samples:
            self.data = data = data.with_censored_drawn(samples.censored)
            self.guide = Guide(data, self.sample_weights, area, layers, SITINGS[model.sited_by_eye])
        if image is not None:
            scale = (
                self.guide.scale
                if self.guide
                else NormalScores.of(data.values, self.sample_weights)
            )
            self.image = TrainingImage.rescaled(image, scale, self.guide)
        elif self.guide:
            self.image = TrainingImage.textured(self.guide, np.random.default_rng([model.seed, 0]))
        else:
            self.image = TrainingImage.plain(self.kriged)

    @cached_property
    def classes(self) -> Floats:
        """Empty for a measurement."""
        values = self.image.values
        classes = np.unique(values[~np.isnan(values)]) if self.model.are_classes else np.empty(0)
        limits.refuse_above(
            limits.MAX_CLASSES, len(classes), "classes in the image", "Is it a measurement?"
        )
        return classes

    @property
    def default_threshold(self) -> float:
        """Of the samples, or else of the image. Of classes, only the highest exceeds it."""
        if self.model.are_classes:
            return float(self.classes[-2])
        if self._samples:
            return default_threshold(self._samples.values, self._samples.censored)
        return default_threshold(self.image.values[~np.isnan(self.image.values)])

    def notes(self) -> list[str]:
        data, notes = self.data, []
        if self.model.are_classes:
            notes.append(f"The values are taken as {len(self.classes)} classes.")
        if data and len(data.values) < len(data.of_sample):
            notes.append(
                f"{len(data.of_sample):,} samples lie in {len(data.values):,} cells. A cell with "
                f"several holds their {'commonest class' if self.model.are_classes else 'mean'}."
            )
        if self.guide and self.guide.trend_r2 is not None:
            notes.append(f"The covariates explain {self.guide.trend_r2:.0%} of the normal scores.")
        return notes

    @cached_property
    def sample_weights(self) -> Floats:
        return declustering_weights(self._sampled().places)

    @cached_property
    def kriged(self) -> Floats:
        """The ordinary kriging of the samples themselves."""
        data = self._sampled()
        values = self.guide.modelled if self.guide else data.values
        fitted = Interpolation(transform="none").fit(data.places, values)
        return kriged_maps(fitted, self.area, with_variance=False)["estimate"]

    def _sampled(self) -> Conditioning:
        if self.data is None:
            raise ValueError("This simulation has no samples.")
        return self.data

    @cached_property
    def path_weights(self) -> dict[str, Floats]:
        """Eqs. 1-3 on the grid. Without samples there are none, and the path is random."""
        if not self.data:
            return {}
        are_classes, scores = self.model.are_classes, self.image.scores[0]
        expected = None
        if not are_classes:
            expected = self.guide.scale.values_at(self.guide.mean) if self.guide else self.kriged
        semivariances = image_semivariances(scores, np.arange(max(scores.shape)), are_classes)
        return weight_maps(
            self.area.grid, self.inside, self.data, expected, semivariances, self.model.settings
        )

    @cached_property
    def histograms(self) -> Histograms | None:
        """Of the mapped cells that hold no sample."""
        if not (guide := self.guide):
            return None
        is_open = self.inside & np.isnan(guide.data.gridded(self.inside.shape, guide.modelled))
        return Histograms(guide, is_open) if is_open.any() else None

    def sampler(self, settings: Settings | None = None) -> Sampler:
        """Other `settings` may change how the image is sampled, but not how it was made."""
        settings, data, guide = settings or self.model.settings, self.data, self.guide
        values = scores = np.full(self.inside.shape, np.nan, dtype=np.float32)
        weights = None
        if data:
            values = scores = data.gridded(values.shape, data.values)
            if guide:
                scores = data.gridded(values.shape, guide.scale.forward(data.values))
            if settings.knowledge_driven:
                weights = np.prod(list(self.path_weights.values()), axis=0)  # Eq. 4
        task = Task(self.inside, values, scores, guide.mean if guide else None, weights)
        return Sampler(self.image, task, self.model.are_classes, settings, self.histograms)

    def for_each[Result](
        self, task: Callable[[np.random.Generator, int], Result], count: int, progress: Progress
    ) -> Iterator[Result]:
        """Of `count` realisations. Large ones share fewer cores, or they would fill the memory."""
        with limited_threads(min(thread_count(), max(_CELLS_AT_ONCE // self.inside.size, 1))):
            numbered = [(self.generator(number), number) for number in range(count)]
            yield from spread(partial(_unpacked, task), numbered, progress)

    def generator(self, number: int) -> np.random.Generator:
        """Each realisation has its own, so none depends on how many there are, or on threads."""
        return np.random.default_rng([self.model.seed, 1, number])


def _unpacked[Result](task: Callable[..., Result], arguments: tuple) -> Result:
    return task(*arguments)
