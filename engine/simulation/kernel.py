"""Direct sampling: each cell in turn copies a place in the image whose surroundings are alike."""

from typing import NamedTuple

import numpy as np

from ..runtime.arrays import Integers
from ..runtime.compiled import compiled, inlined
from .interleaved_image import BATCH, LEVELS
from .neighbourhood import IS_SAMPLE, Adaptation, Search, adapt, gather

# What the weights add up to, and so the greatest distance that a product of sixteen bits gives.
_WHOLE = 2**15 - 1
FARTHEST = LEVELS // 2
# In cells. From farther nodes, whole regions of the image would be copied as they are.
_CONTINUATION_REACH = 3


class Image(NamedTuple):
    """As `InterleavedImage` has them, flattened. `order` is that in which places are scanned."""

    values: Integers
    guides: Integers
    starts: Integers
    sources: Integers
    places: Integers
    order: Integers


class Match(NamedTuple):
    are_classes: bool
    threshold: int
    guide_weight: float
    continuations: int
    batch: int  # as a constant, it would have the loops unrolled and not vectorised


class Path(NamedTuple):
    """For each step. `draws` give the first place and slot, and `scans` the number of places."""

    cells: Integers
    tiles: Integers
    guides: Integers
    draws: Integers
    scans: Integers


@compiled
def sample_directly(
    grid: Integers,
    sources: Integers,
    path: Path,
    search: Search,
    adaptation: Adaptation,
    image: Image,
    match: Match,
) -> None:
    """Fill the `grid` along the path, and `sources` with the image's cell that each one copies."""
    most = int(search.nodes * adaptation.node_factors.max()) + 8
    found, scratch, steps = np.zeros(most, np.int64), np.empty(most), np.zeros(most, np.int64)
    values, weights = np.zeros(most, np.int16), np.zeros(most, np.int16)
    distances, leads = np.empty(BATCH, np.int16), np.empty(match.continuations + 1, np.int64)
    of_guide = np.int16(_WHOLE * match.guide_weight)
    of_nodes = (FARTHEST if match.are_classes else _WHOLE) * (1 - match.guide_weight)
    feedback = np.zeros((path.tiles.max() + 1, 2))
    for step in range(len(path.cells)):
        cell = path.cells[step]
        count, last = gather(grid, cell, search, found, 0, 0, search.within_radius, search.nodes)
        if adaptation.is_on and count > 2:
            tile = path.tiles[step]
            count = adapt(
                grid, cell, search, adaptation, found, scratch, count, last, feedback, tile
            )
        total = 0.0
        for i in range(count):
            node = np.uint64(found[i])
            known = grid[cell + search.grid_steps[node]]
            steps[i], values[i] = search.image_steps[node], known & LEVELS
            scratch[i] = search.weights[node] * (search.sample_weight if known & IS_SAMPLE else 1.0)
            total += scratch[i]
        for i in range(count):
            weights[i] = of_nodes * scratch[i] / total
        for i in range(count, count + 3):  # nodes are compared four at a time
            steps[i], weights[i] = 0, 0
        lead_count = 0
        for i in range(min(count, match.continuations)):
            copied = sources[cell + search.grid_steps[found[i]]]
            source = copied - search.source_steps[found[i]]
            is_near = search.rings[found[i]] <= _CONTINUATION_REACH
            if is_near and copied >= 0 and 0 <= source < len(image.places):
                leads[lead_count] = image.places[source]
                lead_count += lead_count == 0 or leads[lead_count] != leads[lead_count - 1]

        # The first candidate within the threshold or, failing that, the nearest of those scanned.
        at, first_slot = path.draws[step] // BATCH, path.draws[step] % BATCH
        best, pick, scanned = LEVELS, -1, 0
        while scanned < path.scans[step] + lead_count or pick < 0:
            place, at = image.order[at], at + 1 if at + 1 < len(image.order) else 0
            if 0 <= scanned - path.scans[step] < lead_count:
                place = leads[scanned - path.scans[step]]
            scanned += 1
            _start_from_guide(image, match, place, path.guides[step], of_guide, distances)
            least = _add_nodes(
                image, match, image.starts[place], steps, values, weights, count, distances
            )
            if least < best:
                best, slot = least, first_slot
                while distances[slot] > max(best, match.threshold):
                    slot = (slot + 1) % BATCH
                pick = place * BATCH + slot
                if best <= match.threshold:
                    break
        grid[cell] = image.values[image.starts[pick // BATCH] + pick % BATCH]
        sources[cell] = image.sources[pick]


@inlined
def _start_from_guide(
    image: Image, match: Match, place: int, guide: int, weight: np.int16, distances: Integers
) -> None:
    first = np.uint64(place * BATCH)
    for slot in range(np.uint64(match.batch)):
        own = image.guides[first + slot]
        distances[slot] = LEVELS if own < 0 else _apart(own, guide, weight)


@inlined
def _add_nodes(
    image: Image,
    match: Match,
    start: int,
    steps: Integers,
    values: Integers,
    weights: Integers,
    count: int,
    distances: Integers,
) -> int:
    """Return the least of the distances."""
    batch, stored = np.uint64(match.batch), image.values
    for i in range(0, count, 4):
        a, b = np.uint64(start + steps[i]), np.uint64(start + steps[i + 1])
        c, d = np.uint64(start + steps[i + 2]), np.uint64(start + steps[i + 3])
        va, vb, vc, vd = values[i], values[i + 1], values[i + 2], values[i + 3]
        wa, wb, wc, wd = weights[i], weights[i + 1], weights[i + 2], weights[i + 3]
        if match.are_classes:
            for slot in range(batch):
                near = wa * (stored[a + slot] != va) + wb * (stored[b + slot] != vb)
                far = wc * (stored[c + slot] != vc) + wd * (stored[d + slot] != vd)
                distances[slot] += near + far
        else:
            for slot in range(batch):
                near = _apart(stored[a + slot], va, wa) + _apart(stored[b + slot], vb, wb)
                far = _apart(stored[c + slot], vc, wc) + _apart(stored[d + slot], vd, wd)
                distances[slot] += near + far
    least = distances[0]
    for slot in range(batch):
        least = min(least, distances[slot])
    return least


@inlined
def _apart(stored: int, value: int, weight: np.int16) -> np.int16:
    """The weighted difference, in steps that one sixteen-bit instruction each can do."""
    difference = np.int16(abs(np.int16(stored - value)))
    return np.int16(np.int32(np.int32(difference) * np.int32(weight)) >> np.int32(16))
