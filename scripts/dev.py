"""Run, test, package and benchmark this checkout in an environment that has real QGIS.

    python scripts/dev.py demo [FOLDER]    the main job, on synthetic data, through qgis_process
    python scripts/dev.py test [ARGS...]   ruff, mypy, import-linter, Bandit, and pytest with ARGS
    python scripts/dev.py run CMD...       any command, with the plugin enabled in a scratch profile
    python scripts/dev.py engine ARGS...   the same with the engine's Python, which has no QGIS
    python scripts/dev.py zip              dist/orefield.zip, for "Install from ZIP"
    python scripts/dev.py reference        docs/algorithms.md, from the algorithms
    python scripts/dev.py prove            the ZIP in a bare QGIS, and the engine alone
    python scripts/dev.py wine [ARGS...]   the tests that need no QGIS, on Windows's Python
    python scripts/dev.py bench [NAME...]  the table of peers, or other benchmarks, or "all"

It needs Python's standard library and one of micromamba, mamba or conda.
"""

import hashlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import closing
from functools import cache
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
SOURCE_PACKAGES = ["algorithms", "engine", "provider"]
NO_TESTS = 5  # pytest's exit status
IN_PARALLEL = ["--numprocesses=2", "--dist=loadfile", "--no-loadscope-reorder"]
SHIPPED = [
    "__init__.py",
    "metadata.txt",
    "LICENSE",
    "README.md",
    "CHANGELOG.md",
    "icons",
    "models",
    "requirements",
    *SOURCE_PACKAGES,
]


def cache_folder() -> Path:
    if sys.platform == "win32":
        base = Path(os.environ["LOCALAPPDATA"])
    elif sys.platform == "darwin":
        base = Path.home() / "Library" / "Caches"
    else:
        base = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return base / "orefield"


def fingerprint(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def package_manager() -> str:
    for name in ("micromamba", "mamba", "conda"):
        if found := shutil.which(name):
            return found
    sys.exit("This needs micromamba, mamba or conda on PATH, to install QGIS from conda-forge.")


def built_once(prefix: Path, build: Callable[[], int]) -> Path:
    """`build` gives an exit status. Another checkout may be building the same folder."""
    finished = prefix / "orefield-finished"
    if finished.exists():
        return prefix
    prefix.parent.mkdir(parents=True, exist_ok=True)
    # The standard library's one lock that works on every system, and ends with its process.
    with closing(sqlite3.connect(prefix.with_suffix(".lock"), timeout=3600)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        if not finished.exists():
            print(f"Building the environment in {prefix} (once).", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            if build():
                sys.exit("The environment could not be built: see the messages above.")
            finished.touch()
    return prefix


def built_environment(recipe_file: str = "environment.yml", platform: str = "") -> Path:
    """The conda environment for today's recipe."""
    recipe = (CHECKOUT / recipe_file).read_bytes()
    prefix = cache_folder() / f"env-{fingerprint(recipe + platform.encode())}"

    def build() -> int:
        with tempfile.TemporaryDirectory() as folder:
            # The managers write beside the recipe, and the checkout may be read-only.
            copy = Path(folder, "environment.yml")
            copy.write_bytes(recipe)
            create = ["env", "create", "-y", "-q", "-p", str(prefix), "-f", str(copy)]
            command = [package_manager(), *create, *(["--platform", platform] if platform else [])]
            return subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr)

    return built_once(prefix, build)


def activated_variables(prefix: Path) -> dict[str, str]:
    """Activation prints to standard output, so it runs aside and only its variables are kept."""
    with tempfile.TemporaryDirectory() as folder:
        script, saved = Path(folder, "save.py"), Path(folder, "variables.json")
        script.write_text("import json, os, sys\njson.dump({**os.environ}, open(sys.argv[1], 'w'))")
        subprocess.run(
            [package_manager(), "run", "-p", str(prefix), "python", str(script), str(saved)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            check=True,
        )
        return dict(json.loads(saved.read_text()))


def checkout_home() -> Path:
    """This checkout's scratch QGIS profile, and the link that gives it the name `orefield`."""
    home = cache_folder() / f"checkout-{fingerprint(os.fsencode(CHECKOUT))}"
    link = home / "plugins" / "orefield"
    if not link.exists():
        link.parent.mkdir(parents=True, exist_ok=True)
        if sys.platform == "win32":
            # A junction, unlike a symbolic link, needs no administrator.
            junction = ["cmd", "/c", "mklink", "/J", str(link), str(CHECKOUT)]
            subprocess.run(junction, stdout=subprocess.DEVNULL, check=True)
        else:
            link.symlink_to(CHECKOUT)
    enabled_profile(home / "qgis")
    return home


def enabled_profile(configuration: Path, more_settings: str = "") -> Path:
    """The default profile under this QGIS_CUSTOM_CONFIG_PATH, with the plugin switched on."""
    profile = configuration / "profiles" / "default"
    settings = profile / ("qgis.org" if sys.platform == "darwin" else "QGIS") / "QGIS3.ini"
    if not settings.exists():
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(f"[PythonPlugins]\norefield=true\nprocessing=true\n{more_settings}")
    return profile


def kernel_fingerprint() -> str:
    """numba's cache misses a change to a kernel that another file's kernel calls."""
    sources = (path.read_bytes() for path in sorted((CHECKOUT / "engine").rglob("*.py")))
    return fingerprint(b"".join(source for source in sources if b"compiled" in source))


def qgis_variables(prefix: Path) -> dict[str, str]:
    variables = activated_variables(prefix)
    variables.update(PYTHONNOUSERSITE="1", PROJ_NETWORK="OFF")  # on, it costs 5 s a run offline
    variables.pop("PYTHONDONTWRITEBYTECODE", None)  # it doubles the import times
    if sys.platform == "linux" and not variables.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}:
        variables.setdefault("QT_QPA_PLATFORM", "offscreen")
    return variables


def engine_python(variables: dict[str, str]) -> Path:
    """In an environment that QGIS's Python builds, as it does for a user, if it isn't there."""
    lists = [*sorted(CHECKOUT.glob("requirements/*.txt")), CHECKOUT / "scripts" / "tools.txt"]
    base = built_environment("scripts/engine-python.yml")
    recipe = os.fsencode(base) + b"".join(path.read_bytes() for path in lists)
    prefix = cache_folder() / f"engine-{fingerprint(recipe)}"
    python = base / ("python.exe" if sys.platform == "win32" else "bin/python")
    command = [
        "python",
        "-m",
        "orefield.scripts.engine_environment",
        str(prefix),
        f"--base={python}",
    ]
    built_once(prefix, lambda: run(command, variables=variables))
    return prefix / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


@cache
def command_variables() -> dict[str, str]:
    variables = qgis_variables(built_environment())
    home = checkout_home()
    plugins = str(home / "plugins")
    inherited = [entry for entry in variables.get("PYTHONPATH", "").split(os.pathsep) if entry]
    variables.update(
        PYTHONPATH=os.pathsep.join([plugins, *inherited]),
        MYPYPATH=plugins,
        MYPY_CACHE_DIR=str(home / "mypy"),
        QGIS_PLUGINPATH=plugins,
        QGIS_CUSTOM_CONFIG_PATH=str(home / "qgis"),
        NUMBA_CACHE_DIR=str(home / "numba" / kernel_fingerprint()),
    )
    variables.setdefault("UV_CACHE_DIR", str(cache_folder() / "uv"))
    engine = engine_python(variables)
    # QGIS's programs come first, then the engine's (ruff, mypy, dask), and then the system's.
    own, prefix = variables["PATH"].split(os.pathsep), variables["CONDA_PREFIX"]
    first = [entry for entry in own if entry.startswith(prefix)]
    variables["PATH"] = os.pathsep.join(dict.fromkeys([*first, str(engine.parent), *own]))
    variables["OREFIELD_PYTHON"] = str(engine)
    return variables


def in_engine(*arguments: str) -> list[str]:
    return [command_variables()["OREFIELD_PYTHON"], *arguments]


def run(
    *commands: list[str], folder: Path | None = None, variables: dict[str, str] | None = None
) -> int:
    """Run commands in the environment, up to the first that fails, and return its status."""
    variables = variables or command_variables()
    for name, *arguments in commands:
        program = shutil.which(name, path=variables["PATH"])
        if program is None:
            print(f"There is no command {name} in the environment.", file=sys.stderr)
            return 127
        if status := subprocess.call([program, *arguments], env=variables, cwd=folder):
            return status if status > 0 else 128 - status
    return 0


def pytest(arguments: list[str], folder: Path | None = None) -> int:
    """The engine's tests run on its Python, and all others on QGIS's."""
    tests = CHECKOUT / "tests"
    paths = {word: ((folder or Path()) / word.partition("::")[0]).resolve() for word in arguments}
    named = {word: p for word, p in paths.items() if tests in p.parents or p.is_file()}
    named = {word: p for word, p in named.items() if p.is_dir() or p.suffix == ".py"}
    options = [word for word in arguments if word not in named and paths[word] != tests]
    engine = [word for word, path in named.items() if path.is_relative_to(tests / "engine")]
    others = [word for word in named if word not in engine]
    if not named:
        engine, others = [str(tests / "engine")], [str(tests), f"--ignore={tests / 'engine'}"]
    statuses = {
        run([*python, "-m", "pytest", *options, *own], folder=folder)
        for python, own in [(in_engine(), engine), (["python"], others)]
        if own
    }
    return max(statuses - {NO_TESTS}, default=NO_TESTS)  # -k may match nothing on one side


def test(pytest_arguments: list[str]) -> int:
    def packages(*names: str) -> list[str]:
        return [f"--package=orefield.{name}" for name in names]

    # The test processes fill the cores already, and idle BLAS threads would spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    return run(
        ["ruff", "check", "--no-cache", "."],
        ["ruff", "format", "--no-cache", "--check", "."],
        ["mypy", *packages(*SOURCE_PACKAGES, "benchmarks", "scripts")],
        ["lint-imports", "--no-cache", "--no-logo"],
        # The plugin repository blocks a ZIP for a finding of any severity.
        ["bandit", "--quiet", "--recursive", "__init__.py", *SOURCE_PACKAGES],
        folder=CHECKOUT,
    ) or pytest([*IN_PARALLEL, *pytest_arguments], CHECKOUT)


def build_zip(folder: Path) -> Path:
    target = folder / "orefield.zip"
    folder.mkdir(exist_ok=True)
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in SHIPPED:
            for path in [CHECKOUT / name, *sorted((CHECKOUT / name).rglob("*"))]:
                if path.is_file() and "__pycache__" not in path.parts:
                    archive.write(path, Path("orefield") / path.relative_to(CHECKOUT))
    return target


def prove() -> int:
    stock = qgis_variables(built_environment("scripts/stock-qgis.yml"))
    too_old = qgis_variables(built_environment("scripts/too-old-qgis.yml"))
    with tempfile.TemporaryDirectory() as scratch:
        # The scripts come from the checkout, and the plugin and the engine from what was built.
        plugin = ["python", "-m", "scripts.prove_plugin", str(build_zip(Path(scratch)))]
        return (
            run([*plugin, "--too-old"], folder=CHECKOUT, variables=too_old)
            or run(plugin, folder=CHECKOUT, variables=stock)
            or run(in_engine("-m", "scripts.prove_engine", scratch), folder=CHECKOUT)
        )


def bench(names: list[str]) -> int:
    variables = command_variables()
    if not names or {"peers", "block_simulation", "block_kriging", "helpers", "all"} & set(names):
        variables["OREFIELD_R"] = str(built_environment("benchmarks/peers.yml"))
    return run(in_engine("-m", "orefield.benchmarks", *names), variables=variables)


def main(command: str = "", *rest: str) -> int:
    if command == "demo":
        folder = rest[0] if rest else str(checkout_home() / "demo")
        return run(["python", str(CHECKOUT / "scripts" / "demo.py"), folder])
    if command == "test":
        return test(list(rest))
    if command == "run" and rest:
        return pytest(list(rest[1:])) if rest[0] == "pytest" else run(list(rest))
    if command == "engine":
        return run(in_engine(*rest))
    if command == "zip":
        print(build_zip(CHECKOUT / "dist"))
        return 0
    if command == "reference":
        return run(["python", "-m", "orefield.scripts.reference"])
    if command == "prove":
        return prove()
    if command == "wine":
        return run(["python", "-m", "orefield.scripts.wine", *rest])
    if command == "bench":
        return bench(list(rest))
    print(__doc__, file=sys.stderr)
    return 0 if command in ("-h", "--help") else 2


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
