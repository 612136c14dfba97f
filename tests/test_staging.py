"""Files land all together or not at all. These tests need no QGIS, so they run on any system."""

import stat
import subprocess
import sys
from contextlib import contextmanager

import pytest

from orefield.engine.errors import InputError
from orefield.provider.write.staging import Staging, require_space

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows locks open files")


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "Mina São João, 钻孔").mkdir()
    return path


def contents(folder):
    files = filter(lambda path: path.is_file(), folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def write(folder, text, *names):
    for name in names:
        (folder / name).write_text(text)


def staged(folder, *names):
    staging = Staging()
    for name in names:
        staging.path_for(folder / name).write_text("new")
    return staging


def kept_by_a_failed(staging, message, folder, *arguments):
    with pytest.raises(InputError, match=message) as refusal:
        staging.publish(*arguments)
    staging.discard()
    (kept,) = folder.glob("orefield-results-*")
    assert f"kept in {kept.resolve()}" in str(refusal.value)
    assert not list(folder.glob(".orefield-*"))
    return contents(kept)


def test_nothing_changes_until_all_is_published(folder):
    write(folder, "earlier", "Cu é.tif")
    staging = staged(folder, "Cu é.tif", "new folder/Пробы.csv")
    assert (folder / "Cu é.tif").read_text() == "earlier"
    staging.publish()
    staging.discard()
    assert contents(folder) == {"Cu é.tif": "new", "new folder/Пробы.csv": "new"}
    assert not list(folder.rglob(".orefield-*"))


def test_discarding_leaves_not_even_a_new_folder(folder):
    staged(folder, "a/b/c.tif", "a/d/e.tif").discard()
    assert not list(folder.iterdir())


def test_one_folder_by_two_spellings_is_staged_once(folder):
    (folder / "sub").mkdir()
    staging = Staging()
    assert staging.path_for(folder / "a.gpkg") == staging.path_for(folder / "sub/../a.gpkg")


def test_every_part_of_an_earlier_file_goes_with_it(folder):
    write(folder, "earlier", "a.SHP", "a.DBF", "a.prj", "a.qix", "b.csv", "b.csvt", "b.prj")
    staging = staged(folder, "a.shp", "a.dbf", "b.csv")
    staging.publish()
    staging.discard()
    assert contents(folder) == {"a.shp": "new", "a.dbf": "new", "b.csv": "new", "b.prj": "earlier"}


def test_results_are_as_open_to_colleagues_as_their_folder(folder):
    """On Windows a file keeps the permissions of the folder that it was made in."""
    modes = []
    sys.addaudithook(lambda event, details: event == "os.mkdir" and modes.append(details[1]))
    made = Staging().folder_for(folder)
    assert set(modes) == {0o777}
    assert stat.S_IMODE(made.stat().st_mode) == stat.S_IMODE(folder.stat().st_mode)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("file/a.tif", "can't be written"),
        ("x" * 300, "can't be written"),
        ("", "is a folder"),
        pytest.param("what?.tif", "can't be written", marks=on_windows),
    ],
    ids=["under a file", "too long", "a folder", "a forbidden letter"],
)
def test_a_name_that_cannot_be_written_is_found_first(folder, name, message):
    write(folder, "earlier", "file")
    staging = Staging()
    with pytest.raises(InputError, match=message):
        staging.require_replaceable(folder / name)
    staging.discard()
    assert list(folder.iterdir()) == [folder / "file"]


def test_looking_for_a_lock_changes_nothing(folder):
    write(folder, "earlier", "a.shp", "a.dbf")
    staging = Staging()
    for name in ("a.shp", "b.tif"):
        staging.require_replaceable(folder / name)
    staging.publish()
    staging.discard()
    assert contents(folder) == {"a.shp": "earlier", "a.dbf": "earlier"}


@on_windows
@pytest.mark.parametrize(("output", "opened"), [("é b.csv", "é b.csv"), ("a.shp", "a.dbf")])
def test_an_open_file_is_found_first(folder, output, opened):
    write(folder, "earlier", output, opened)
    with (folder / opened).open(), pytest.raises(InputError, match=f"{opened}' can't be replaced"):
        Staging().require_replaceable(folder / output)


@on_windows
def test_a_file_opened_during_the_work_costs_no_result(folder):
    write(folder, "earlier", "a.tif", "b.csv")
    staging = staged(folder, "a.tif", "b.csv")
    with (folder / "b.csv").open():
        kept = kept_by_a_failed(staging, "b.csv' can't be replaced", folder)
    assert kept == {"a.tif": "new", "b.csv": "new"}
    assert (folder / "a.tif").read_text() == (folder / "b.csv").read_text() == "earlier"


def test_one_file_that_cannot_be_replaced_stops_them_all_and_costs_no_result(folder):
    write(folder, "earlier", "a.tif")
    staging = staged(folder, "a.tif", "b.tif")
    (folder / "b.tif").mkdir()
    kept = kept_by_a_failed(staging, "b.tif' can't be replaced", folder)
    assert kept == {"a.tif": "new", "b.tif": "new"}
    assert (folder / "a.tif").read_text() == "earlier"
    assert len(list(folder.iterdir())) == 3


def test_the_files_go_back_if_what_lands_alongside_them_fails(folder):
    @contextmanager
    def failing_to_commit():
        yield
        assert [(folder / name).read_text() for name in names] == ["new", "earlier"]
        raise InputError("It is locked.")

    write(folder, "earlier", *(names := ("a.tif", "b.gpkg")))
    staging = staged(folder, *names)
    held = [staging.path_for(folder / "b.gpkg")]
    kept = kept_by_a_failed(staging, "It is locked", folder, failing_to_commit(), held)
    assert kept == dict.fromkeys(names, "new")
    assert (folder / "a.tif").read_text() == "earlier"


def test_a_file_at_the_limit_of_its_size_may_be_cut_short_and_is_refused(folder):
    resource = pytest.importorskip("resource")
    write(folder, "earlier", "a.csv")
    staging, limits = staged(folder, "a.csv"), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len("new"), limits[1]))
    try:
        with pytest.raises(InputError, match="a.csv can't be written"):
            staging.publish()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    staging.discard()
    assert contents(folder) == {"a.csv": "earlier"}


def test_more_than_the_disk_holds_is_refused(folder):
    with pytest.raises(InputError, match="too full"):
        require_space([(folder, 10**18)])


def test_staging_loads_nothing_of_qgis():
    loaded = "import sys, orefield.provider.write.staging; print(*sys.modules)"
    modules = subprocess.check_output(
        [sys.executable, "-c", loaded], stdin=subprocess.DEVNULL, text=True
    )
    assert not {"qgis", "osgeo", "PyQt5", "PyQt6"} & set(modules.split())
