"""The engine without QGIS or the checkout, from a wheel and from git. `dev.py prove` runs it."""

import os
import re
import subprocess
import sys
from pathlib import Path

from .dev import CHECKOUT
from .prove_plugin import require

_AND_A_REPORT = """
import importlib.util, pathlib, sys
import orefield.engine
from orefield.engine.report.variogram import write_report
from orefield.engine.samples import ReportRequest, Samples
assert pathlib.Path(sys.prefix) in pathlib.Path(orefield.engine.__file__).parents
assert not importlib.util.find_spec("qgis")
request = ReportRequest("a.html", "", {}, ())
write_report(request, Samples("Cu", places, y), "Cu", len(y), fit_variogram(places, y))
"""


def main(folder: Path) -> None:
    """Both come from the last commit."""
    variables = {name: text for name, text in os.environ.items() if not name.startswith("PYTHON")}
    manual = (CHECKOUT / "docs" / "engine.md").read_text(encoding="utf-8")
    examples = "\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL))

    def call(*command: object) -> bool:
        return not subprocess.call(list(map(str, command)), cwd=folder, env=variables)

    url, wheels = f"git+{CHECKOUT.as_uri()}", folder / "engine-wheel"
    call(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", wheels, url)
    for name, source in [("a wheel", next(wheels.glob("*.whl"))), ("a git URL", url)]:
        environment = folder / name
        python = environment / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
        works = (
            call(sys.executable, "-m", "venv", environment)
            and call(python, "-m", "pip", "install", "-q", source)
            and call(python, "-c", examples + _AND_A_REPORT)
        )
        require(works, f"the engine installs from {name}, and runs the manual's examples")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
