"""The trade's formats give what the plain table does."""

import struct
import zlib
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from orefield.engine import InputError, read_samples
from orefield.engine.tables.files.block_table import read_block_table
from orefield.engine.tables.files.geosoft_grid import read_geosoft_grid
from orefield.engine.tables.table import CellTable

# What stands above the rows, how a row is written, and what stands below.
LAYOUTS = {
    "tabs": ("X\tY\tCu\n", "{}\t{}\t{}", ""),
    "spaces": ("X Y Cu\n", " {}  {} {}", ""),
    "GSLIB": ("Soils, 1998\n3\nXlocation    m\nYlocation\nCu\n", "{} {} {}", ""),
    "Geosoft XYZ": (
        "/ Job 7 final\n/ X Y Cu\n/=== === ===\nLine 10\n",
        "{} {} {}",
        "Tie 2\n9 9 *\n",
    ),
    "H1000": (
        "H0002\tVersion\t4\nH1000\tID\tX\tY\tCu\nH1001\t\tm\tm\tppm\n",
        "D\ta\t{}\t{}\t{}",
        "EOF",
    ),
    "certificate": (
        "Job 7;;;\nSamples;40;;\n;;;ICP\nSample;X;Y;Cu\nUnits;;;ppm\nLOR;;;0.5\n",
        "a;{};{};{}",
        "Total;;;77\n\nIS means insufficient sample\n",
    ),
}


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("formats") / "soil.txt"


@given(
    st.sampled_from(list(LAYOUTS.values())),
    st.lists(st.integers(1, 9000), min_size=1),
    st.booleans(),
)
def test_each_layout_reads_back(file, layout, hundredths, from_windows):
    (above, row, below), copper = layout, np.array(hundredths) / 100
    text = above + "".join(row.format(n, 9, cu) + "\n" for n, cu in enumerate(copper)) + below
    file.write_text(text, *(("utf-8-sig", None, "\r\n") if from_windows else ("utf-8",)))
    samples = read_samples(file, "Cu")
    assert_array_equal(samples.values, copper)
    assert_array_equal(samples.coordinates[:, 0], np.arange(len(copper)))
    assert samples.unit == "ppm" * ("ppm" in above)


@given(
    st.sampled_from(list(LAYOUTS.values())),
    st.integers(0, 90),
    st.text(' \t\n",;/0-<Ha', max_size=6),
)
def test_a_damaged_file_is_read_or_refused_plainly(file, layout, place, damage):
    text = layout[0] + layout[1].format(1, 2, 3) + "\n" + layout[2]
    file.write_text(text[:place] + damage + text[place + 2 :], "utf-8")
    with suppress(InputError):
        assert np.isfinite(read_samples(file, "Cu").values).all()


def test_a_certificates_own_limit_stands_for_its_low_assays(file):
    file.write_text("ID,x,y,Cu\nLDETECTION,,,0.5\nUDETECTION,,,900\na,1,1,X\nb,2,2,8\n", "utf-8")
    assert read_samples(file, "Cu").values.tolist() == [0.25, 8]


def test_a_short_row_is_refused_where_spaces_part_the_values(file):
    file.write_text("Soils\n3\nX\nY\nCu\n1 2 3\n4 6\n", "utf-8")
    with pytest.raises(InputError, match="line 7 has 2 values"):
        read_samples(file, "Cu")


@given(
    st.integers(1, 6),
    st.integers(1, 6),
    st.booleans(),
    st.booleans(),
    st.sampled_from(["<f4", "<i2"]),
)
def test_a_geosoft_grid_reads_back(file, rows, columns, by_rows, is_compressed, kind):
    values = np.arange(rows * columns, dtype=float).reshape(rows, columns)
    stored = ((values - 3) * 2).astype(kind)
    stored[0, 0], values[0, 0] = -1e32 if kind == "<f4" else -32767, np.nan
    stored = stored[::-1] if by_rows else stored[::-1].T
    size, body = stored.itemsize + 1024 * is_compressed, stored.tobytes()
    if is_compressed:
        packed = bytes(16) + zlib.compress(body)
        body = struct.pack("<4iqi", 0, 2, 1, len(stored), 540, len(packed)) + packed
    shape = size, 1 + (kind == "<f4"), *stored.shape[::-1], 1 if by_rows else -1
    file.write_bytes(struct.pack("<5i7d", *shape, 50, 50, 1025, 2025, 0, 3, 2).ljust(512) + body)
    found, transform = read_geosoft_grid(file)
    assert_array_equal(found, values)
    assert_allclose(transform, [1000, 50, 0, 2000 + 50 * rows, 0, -50])


@given(st.sets(st.tuples(*[st.integers(0, 3)] * 3), min_size=1))
def test_each_row_of_a_block_table_lands_in_its_block(blocks):
    x, y, z = np.array(list(blocks)).T * [[10], [20], [5]]
    sizes = {"XINC": [10] * len(x), "YINC": [20] * len(x), "ZINC": [5] * len(x)}
    table = CellTable.of({"XC": x, "YC": y, "ZC": z, "Cu": 1 + x + 100 * y + 1e5 * z} | sizes)
    grids, corner, size = read_block_table(table, "")
    steps = np.argwhere(np.isfinite(grids["Cu"]))[:, ::-1] + 0.5
    centres = corner + steps * size * [1, -1, -1]
    assert list(grids) == ["Cu"] and len(centres) == len(blocks)
    assert_allclose(grids["Cu"][np.isfinite(grids["Cu"])], 1 + centres @ [1, 100, 1e5])
