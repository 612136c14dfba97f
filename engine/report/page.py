"""Turns a template into one HTML file that needs nothing else."""

import math
from pathlib import Path

import jinja2

from ..samples import ReportRequest


def number(value: float, digits: int = 3) -> str:
    """To `digits` significant digits, with an exponent only for the very small and very large."""
    if not math.isfinite(value):
        return "–"
    if value == 0 or not 1e-4 <= abs(value) < 1e13:
        return f"{value:.{digits}g}"
    return f"{value:,.{max(digits - 1 - math.floor(math.log10(abs(value))), 0)}f}"


def write_page(request: ReportRequest, template: str, **content: object) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number=number,
        rounded=lambda value, digits=3: number(float(f"{value:.{digits}g}"), digits),
        multiple=lambda amount: 10**6 if abs(amount) >= 1e6 else 1,
        plain="{:g}".format,
        percent=lambda share: f"{share:.0%}" if math.isfinite(share) else "–",
        count=lambda whole: f"{whole:,.0f}",
    )
    page = environment.get_template(template).render(request=request, **content)
    Path(request.path).write_text(page, encoding="utf-8")
