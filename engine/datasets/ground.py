"""Made-up deposits of many kinds. Each knows its true grade and rock at every point."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import fft

from ..resources.block_grid import BlockGrid
from ..runtime.arrays import Floats

CENTRE = np.array([500_300.0, 7_000_300.0, 400.0])
SURFACE = 500.0
BLOCKS = BlockGrid((500_000.0, 7_000_600.0, SURFACE), (10.0,) * 3, (20, 60, 60))
_CELLS_PER_SIDE = 3
CELLS = BlockGrid(
    BLOCKS.corner, (10 / _CELLS_PER_SIDE,) * 3, tuple(_CELLS_PER_SIDE * n for n in BLOCKS.shape)
)
# The share of a cell of some width that a rock fills, at offsets from `CENTRE`.
Shape = Callable[[Floats, float], Floats]


@dataclass(frozen=True)
class Rock:
    """`grades` are by cell."""

    name: str
    shape: Shape
    grades: Floats


@dataclass(frozen=True)
class Deposit:
    """Each of `rocks` replaces those before it. The first is the host, and is everywhere.

    `scatter` is the deviation of a 1 m assay's logarithm, `cutoff` is a usual one, and holes
    would be drilled at `dip` towards the west. A closed deposit's ore ends within the drilling.
    """

    rocks: tuple[Rock, ...]
    cutoff: float
    scatter: float = 0.3
    dip: float = 90.0
    is_closed: bool = True

    def shares(self, places: Floats, width: float) -> Floats:
        """By rock, and then as the places are shaped."""
        left: Floats = np.ones(places.shape[:-1], dtype=np.float32)
        shares = []
        offsets = (places - CENTRE).astype(np.float32)
        for rock in self.rocks[::-1]:
            shares.append(left * rock.shape(offsets, width))
            left = left - shares[-1]
        return np.array(shares[::-1])

    def true_blocks(self) -> tuple[Floats, Floats]:
        """Each rock's share of each of `BLOCKS`, and that share times its grade there."""
        shares = self.shares(CELLS.centres(np.moveaxis(np.indices(CELLS.shape), 0, -1)), 10 / 3)
        shape = [-1, *(size for count in BLOCKS.shape for size in (count, _CELLS_PER_SIDE))]
        metal = shares * [rock.grades for rock in self.rocks]
        return shares.reshape(shape).mean((2, 4, 6)), metal.reshape(shape).mean((2, 4, 6))


def make_deposit(kind: str, seed: int) -> Deposit:
    return KINDS[kind](np.random.default_rng([seed, list(KINDS).index(kind)]))


def _field(
    rng: np.random.Generator, reach: float, flattening: float = 1, rough: bool = True
) -> Floats:
    """A standard normal field whose correlation falls to 5% at `reach`, or sooner vertically."""
    size = CELLS.size[0]
    noise = rng.standard_normal(CELLS.shape, dtype=np.float32)
    axes = [fft.fftfreq(n, size).astype(np.float32) * 2 * np.pi * reach for n in CELLS.shape]
    down, south, east = np.ix_(axes[0] / flattening, axes[1], axes[2][: CELLS.shape[2] // 2 + 1])
    squares = down**2 + south**2 + east**2
    values = fft.irfftn(fft.rfftn(noise) * (1 / (9 + squares) if rough else np.exp(-squares / 24)))
    return (values - values.mean()) / values.std()


def _grades(
    rng: np.random.Generator, mean: float, spread: float, reach: float, **how: float
) -> Floats:
    return mean * np.exp(spread * _field(rng, reach, **how) - spread**2 / 2)  # type: ignore[arg-type]


def _relief(rng: np.random.Generator, length: float) -> Callable[[Floats, Floats], Floats]:
    """A smooth random surface of unit variance, whose hills are about `length` across."""
    heights = rng.standard_normal((1024, 1024), dtype=np.float32)
    waves = np.hypot(*np.ix_(fft.fftfreq(1024), fft.rfftfreq(1024))).astype(np.float32)
    heights = fft.irfft2(fft.rfft2(heights) * np.exp(-((waves * length * 1.2) ** 2)))
    heights /= heights.std()
    return lambda u, v: heights[np.floor(u).astype(int) % 1024, np.floor(v).astype(int) % 1024]


def _everywhere(offsets: Floats, width: float) -> Floats:
    return np.ones(offsets.shape[:-1], dtype=np.float32)


def _solid(depth_inside: Callable[[Floats], Floats]) -> Shape:
    return lambda offsets, width: np.clip(depth_inside(offsets) / width + 0.5, 0, 1)


def _frame(rng: np.random.Generator, dip: float) -> Floats:
    """Along strike, down dip and the pole of a plane that dips about east."""
    turn, tilt = np.radians([rng.uniform(-20, 20), dip])
    strike, level = (
        np.array([np.sin(turn), np.cos(turn), 0]),
        np.array([np.cos(turn), -np.sin(turn), 0]),
    )
    down = np.cos(tilt) * level - [0, 0, np.sin(tilt)]
    return np.array([strike, down, np.cross(down, strike)], dtype=np.float32)


def _sheets(
    rng: np.random.Generator,
    dip: float,
    thickness: float,
    radii: tuple[float, float],
    levels: tuple[float, ...] = (0,),
    fold: float = 0,
    pinching: bool = False,
) -> Shape:
    frame, waves, phase = _frame(rng, dip), _relief(rng, 170), rng.uniform(0, 2 * np.pi)
    parts = [
        (level, rng.uniform(-25, 25, 2), _relief(rng, 130), _relief(rng, 110), _relief(rng, 150))
        for level in levels
    ]

    def shape(offsets: Floats, width: float) -> Floats:
        u, v, w = np.moveaxis(offsets @ frame.T, -1, 0)
        w = w - 4 * waves(u, v) - fold * np.sin(v / 45 + phase)
        total = np.zeros(u.shape, dtype=np.float32)
        for level, (along, down), outline, swell, own in parts:
            near = np.abs(w - level) < 4 * thickness + 10
            a, b = u[near], v[near]
            out = np.hypot((a - along) / radii[0], (b - down * radii[1] / radii[0]) / radii[1])
            out += 0.1 * outline(a, b)
            half = thickness / 2 * np.exp(0.3 * swell(a, b)) * (out < 1)
            if pinching:
                half *= np.maximum(1.6 * (1 - out**2) + 0.4 * swell(a, b), 0)
            off = w[near] - level - 1.5 * own(a, b)
            overlap = np.minimum(off + width / 2, half) - np.maximum(off - width / 2, -half)
            total[near] += np.clip(overlap / width, 0, 1)
        return np.minimum(total, 1)

    return shape


def _in_waste(rng: np.random.Generator, shape: Shape, dip: float = 90) -> Deposit:
    host = Rock("Host", _everywhere, _grades(rng, 0.05, 0.4, 80))
    return Deposit((host, Rock("Ore", shape, _grades(rng, 4, 0.45, 120))), 1.5, dip=dip)


def _pipe(rng: np.random.Generator) -> Deposit:
    lean, shift, walls = rng.uniform(-0.25, 0.25, 2), rng.uniform(-30, 30, 2), _relief(rng, 120)

    def depth_inside(offsets: Floats) -> Floats:
        x, y = np.moveaxis(offsets[..., :2] - shift - lean * offsets[..., 2:], -1, 0)
        return 70 - np.hypot(x, y / 1.25) + 9 * walls(x + offsets[..., 2] / 2, y)

    return _in_waste(rng, _solid(depth_inside), 65)


def _porphyry(rng: np.random.Generator) -> Deposit:
    """Grade fades outwards, and steps a little at each shell."""
    shift, walls = rng.uniform(-30, 30, 3), _relief(rng, 140)

    def radius(offsets: Floats) -> Floats:
        x, y, z = np.moveaxis(offsets - shift.astype(np.float32), -1, 0)
        return np.sqrt(x**2 + (y / 1.2) ** 2 + (z / 1.6) ** 2) + 12 * walls(x + z / 2, y)

    out = radius(CELLS.centres(np.moveaxis(np.indices(CELLS.shape), 0, -1)) - CENTRE)
    grades = _grades(rng, 1, 0.35, 70, rough=False) * (0.04 + 0.6 * np.exp(-((out / 150) ** 2)))
    rocks = (
        Rock("Propylitic", _everywhere, 0.7 * grades),
        Rock("Phyllic", _solid(lambda offsets: 165 - radius(offsets)), grades),
        Rock("Potassic", _solid(lambda offsets: 90 - radius(offsets)), 1.3 * grades),
    )
    return Deposit(rocks, 0.3, dip=75, is_closed=False)


def _stockwork(rng: np.random.Generator) -> Deposit:
    grades = _grades(rng, 0.35, 0.65, 140, flattening=1.5) * _grades(rng, 1, 0.5, 25, rough=False)
    return Deposit((Rock("Host", _everywhere, grades),), 0.5, dip=70, is_closed=False)


def _nuggety(rng: np.random.Generator) -> Deposit:
    grades = _grades(rng, 0.8, 0.9, 70, flattening=0.6)
    return Deposit((Rock("Host", _everywhere, grades),), 1.0, 1.2, 60, is_closed=False)


def _veinlets(rng: np.random.Generator) -> Deposit:
    """Rich patches, smaller than a block, that crowd together. It is far from Gaussian."""
    is_vein = _field(rng, 9, rough=False) + 0.8 * _field(rng, 150, rough=False) > 1.3
    grades = np.where(is_vein, _grades(rng, 3, 0.5, 30), _grades(rng, 0.15, 0.6, 60))
    return Deposit((Rock("Host", _everywhere, grades),), 0.8, 0.5, 70, is_closed=False)


def _contact(rng: np.random.Generator) -> Deposit:
    frame, relief, shift = _frame(rng, rng.uniform(30, 70)), _relief(rng, 170), rng.uniform(-40, 40)

    def depth_inside(offsets: Floats) -> Floats:
        u, v, w = np.moveaxis(offsets @ frame.T, -1, 0)
        return shift - w + 10 * relief(u, v)

    host = Rock("Host", _everywhere, _grades(rng, 0.12, 0.4, 80))
    ore = Rock("Ore", _solid(depth_inside), _grades(rng, 1.2, 0.4, 100, rough=False))
    return Deposit((host, ore), 0.8, dip=70, is_closed=False)


KINDS: dict[str, Callable[[np.random.Generator], Deposit]] = {
    "dipping sheet": lambda rng: _in_waste(
        rng, _sheets(rng, rng.uniform(25, 35), 8, (150, 115)), 65
    ),
    "flat sheet": lambda rng: _in_waste(rng, _sheets(rng, 0, 4, (155, 140))),
    "folded sheet": lambda rng: _in_waste(rng, _sheets(rng, 5, 7, (150, 150), fold=28)),
    "stacked sheets": lambda rng: _in_waste(rng, _sheets(rng, 15, 5, (140, 125), (-24, 0, 20))),
    "pinching sheet": lambda rng: _in_waste(rng, _sheets(rng, 15, 8, (165, 150), pinching=True)),
    "steep vein": lambda rng: _in_waste(rng, _sheets(rng, rng.uniform(70, 85), 3, (150, 65)), 55),
    "pipe": _pipe,
    "porphyry": _porphyry,
    "stockwork": _stockwork,
    "nuggety gold": _nuggety,
    "veinlets": _veinlets,
    "sharp contact": _contact,
}
