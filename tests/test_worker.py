"""The worker, through its client. These tests need no QGIS, so they run on any system."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from orefield.engine.contract import handover
from orefield.engine.contract.setting_up import SampleDataSpec, WarmUpSpec
from orefield.engine.runtime.process_tree import end_tree
from orefield.provider.worker.pythons import Python, start
from orefield.provider.worker.worker_process import Worker
from orefield.tests.wheels import engine_folders, engine_python

PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
on_windows = pytest.mark.skipif(sys.platform != "win32", reason="it is about Windows itself")


@pytest.fixture
def python(tmp_path):
    (folder := tmp_path / "Géologie 钻孔").mkdir()
    return Python(engine_python(), folder)


def begin(worker, job, spec):
    handover.save(worker.python.folder, handover.SPEC, spec)
    worker.send(job=job, folder=str(worker.python.folder), threads=None, scheduler="")


def until(worker, *kinds):
    while (reply := worker.reply(300))[0] not in kinds:
        assert reply[0] not in ("waiting", "died", "failed", "refused"), reply[1]
    return reply


def family(before):
    return [child for child in psutil.Process().children(recursive=True) if child not in before]


def have_ended(processes):
    _, left = psutil.wait_procs(processes, timeout=10)
    return processes and all(process.status() == psutil.STATUS_ZOMBIE for process in left)


def test_a_job_runs_in_a_folder_with_spaces_and_other_alphabets(python):
    begin(worker := Worker(python), "sample_data", SampleDataSpec(0))
    until(worker, "done")
    assert handover.load(python.folder, handover.RESULT) and worker.is_alive
    worker.end()


def test_cancel_ends_a_running_job_and_frees_its_folder(python):
    before = family([])
    begin(worker := Worker(python), "warm_up", WarmUpSpec())
    until(worker, "stage")
    started = family(before)
    worker.end()
    assert until(worker, "died", "done")[0] == "died" and have_ended(started)
    shutil.rmtree(python.folder)


@on_windows
def test_cancel_works_in_a_program_whose_standard_input_is_invalid(python):
    program = f"""
import ctypes, pathlib, sys
from orefield.provider.worker.pythons import Python
from orefield.provider.worker.worker_process import Worker
ctypes.windll.kernel32.SetStdHandle(-10, 0xFFF0)
Worker(Python(pathlib.Path(sys.executable), pathlib.Path({str(python.folder)!r}))).end()
"""
    subprocess.run([python.path, "-c", program], capture_output=True, timeout=60, check=True)


def test_a_worker_that_has_died_leaves_no_children(python):
    child = "import time; print(flush=True); time.sleep(60)"
    program = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
    before, command = family([]), [python.path, "-c", program]
    with start(command, python.variables, python.folder, **PIPES) as parent:
        parent.stdout.readline()
        started = family(before)
        parent.kill()
        parent.wait()
        end_tree(parent.pid)
    assert len(started) >= 2 and have_ended(started)


def test_a_worker_clears_up_and_ends_when_qgis_has_gone(python):
    (scratch := python.folder / "scratch").mkdir()
    command = [python.path, "-m", "orefield.engine.runtime.worker"]
    with start(command, python.variables, python.folder, **PIPES) as worker:
        worker.communicate(json.dumps({"scratch": str(scratch)}) + "\n", timeout=60)
    assert not scratch.exists()


@on_windows
def test_qgiss_runtime_is_loaded_only_where_windows_has_none(python, monkeypatch):
    """Any Windows may have the real ones, so a copy goes by a name that none has."""
    (qgis := python.folder / "QGIS" / "bin").mkdir(parents=True)
    shutil.copy(engine_folders()[0] / "vcruntime140.dll", qgis / "vcomp140.dll")
    monkeypatch.setattr(sys, "executable", str(qgis / "qgis-bin.exe"))
    variables = python.variables
    assert str(qgis / "vcomp140.dll") in variables["OREFIELD_RUNTIME"].split(os.pathsep)
    assert str(qgis) not in variables["PATH"]

    lent = [shutil.copy(qgis / "vcomp140.dll", qgis / n) for n in ("absent140.dll", "version.dll")]
    variables["OREFIELD_RUNTIME"] = os.pathsep.join(map(str, lent))
    program = """
import ctypes, _winapi
for name in ("absent140.dll", "version.dll"):
    print(_winapi.GetModuleFileName(ctypes.WinDLL(name)._handle))
"""
    loaded = subprocess.check_output([python.path, "-c", program], env=variables, encoding="utf-8")
    assert [Path(path).parent == qgis for path in loaded.splitlines()] == [True, False]
