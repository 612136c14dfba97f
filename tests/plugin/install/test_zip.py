"""The ZIP against the plugin repository's rules, and the source against QGIS 4's."""

import ast
import configparser
import re
import zipfile

import pytest
import qgis._3d
import qgis.core
from qgis.PyQt import QtCore, QtNetwork

from orefield.scripts.dev import build_zip


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return build_zip(tmp_path_factory.mktemp("zip"))


@pytest.fixture(scope="module")
def files(archive):
    """Reading each as UTF-8 shows that none is a binary."""
    with zipfile.ZipFile(archive) as opened:
        return {name: opened.read(name).decode() for name in opened.namelist()}


@pytest.fixture(scope="module")
def in_qgis(files):
    return {
        name: text for name, text in files.items() if re.match(r"orefield/(alg|pro).*py$", name)
    }


def test_it_holds_the_plugin_and_nothing_else(archive, files):
    assert archive.stat().st_size < 25e6
    needed = [
        "LICENSE",
        "__init__.py",
        "engine/report/templates/page.html",
        "requirements/engine.txt",
    ]
    assert {f"orefield/{name}" for name in needed} <= set(files)
    assert all(name.startswith("orefield/") for name in files)
    assert not [name for name in files if re.search(r"/\.|__pycache__|/tests/", name)]


def test_its_metadata(files):
    metadata = configparser.ConfigParser()
    metadata.read_string(files["orefield/metadata.txt"])
    general = metadata["general"]
    assert all(general[key] for key in ("name", "description", "about", "version", "author"))
    assert (general["qgisMinimumVersion"], general["qgisMaximumVersion"]) == ("3.40", "4.99")
    assert f"orefield/{general['icon']}" in files and "supportsQt6" not in general


def test_it_runs_no_text_and_loads_no_pickle(files):
    banned = r"(?<![\w.])(eval|exec)\(|shell=True|pickle\.load|allow_pickle=True|joblib\.load"
    assert [name for name, text in files.items() if re.search(banned, text)] == []


def test_what_qgis_imports_is_python_3_12_and_uses_qt_through_qgis(in_qgis):
    for name, text in in_qgis.items():
        ast.parse(text, name, feature_version=(3, 12))
        assert not re.search(
            r"PyQt[56]|processing\.gui|resources_rc|QVariant\.[A-Z]|\.exec_\(", text
        )


def test_every_enum_is_scoped(in_qgis):
    """Qt 6 has no Qt.ISODate, but only Qt.DateFormat.ISODate."""
    classes, checked = vars(QtCore) | vars(QtNetwork) | vars(qgis.core) | vars(qgis._3d), 0
    for name, text in in_qgis.items():
        for owner, member in re.findall(r"\b(Q\w+)\.([A-Z]\w+)\b(?!\(\))", text):
            assert isinstance(getattr(classes[owner], member), type), f"{owner}.{member} in {name}"
            checked += 1
    assert checked > 30
