"""Reads the collar, survey, assay and geology tables."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..errors import InputError
from ..runtime.arrays import Floats
from ..tables.analytes import is_calculated, is_measurement
from ..tables.assay_table import as_assays
from ..tables.assays import MISSING_CODES, parse_assays
from ..tables.column import Column
from ..tables.holes import drill_columns as roles
from ..tables.holes.absent_assays import LOST, excused_rows, lost_rows, without_excuses
from ..tables.holes.hole_ids import HoleIds
from ..tables.holes.interval_fields import domain_fields, grade_fields
from ..tables.labels import domain_classes
from ..tables.locations import Reading, read_locations
from ..tables.names import Role, distinct_names, listed, named_field
from ..tables.numbers import parse_numbers
from ..tables.table import CellTable, Source
from ..tables.typed_lists import typed_names
from ..tables.units import METRES_IN, unit_in_name
from .drill_tables import Collars, DrillTables, Intervals, Rows, Surveys

OVERRIDDEN = (roles.JOINING_HOLE, roles.FROM, roles.TO, roles.DEPTH, roles.AZIMUTH, roles.DIP)
_LEAST_USUAL_DIP = 20


@dataclass(frozen=True)
class DrillOptions:
    """Whatever is left empty is found. `columns` are by parameter, such as "FROM_FIELD".

    >>> collars = {"BHID": ["A"], "X": [10], "Y": [20], "Z": [300]}
    >>> assays = {"BHID": ["A"], "Upper": [0], "To": [2], "Cu": [1], "Zn": [2]}
    >>> options = DrillOptions(grade_fields=["Zn"], columns={"FROM_FIELD": ["Upper"]})
    >>> list(read_drill_tables(collars, assays, options=options).assays.columns)
    ['Zn']
    """

    grade_fields: Sequence[str] = ()
    domain_fields: Sequence[str] = ()
    sought_fields: Sequence[str] = ()
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    dips: str = "auto"
    depth_unit: str = ""  # "m" or "ft"
    azimuth_correction: float | None = None  # degrees that are added, to give the grid's north


def read_drill_tables(
    collars: Source,
    assays: Source | None,
    surveys: Source | None = None,
    geology: Sequence[Source] = (),
    options: DrillOptions | None = None,
    reading: Reading | None = None,
) -> DrillTables:
    """From CSV files or data frames, by the same rules as in QGIS.

    >>> collars = {"BHID": ["DH1"], "X": [10], "Y": [20], "Z": [300]}
    >>> tables = read_drill_tables(collars, {"Hole": ["dh1"], "From": [0], "To": [2], "Cu": ["<1"]})
    >>> tables.hole_names, tables.assays.columns["Cu"].tolist()
    (('DH1',), [0.5])
    """
    logs = [CellTable.of(log, "geology") for log in geology]
    if assays is None and not logs:
        raise InputError("Give the assays, a geology log, or both.")
    stations = None if surveys is None else CellTable.of(surveys, "surveys")
    reading = reading or Reading()
    logs = logs if assays is None else [as_assays(CellTable.of(assays, "assays"), reading), *logs]
    reader = _Reader(options or DrillOptions(), reading, assays is not None)
    return reader.read(CellTable.of(collars, "collars"), stations, logs)


class _Reader:
    def __init__(self, options: DrillOptions, reading: Reading, has_assays: bool) -> None:
        self._options, self._reading, self._has_assays = options, reading, has_assays

    def read(
        self, collars: CellTable, surveys: CellTable | None, logs: list[CellTable]
    ) -> DrillTables:
        self._refuse_unknown_overrides([collars, *logs, *filter(None, [surveys])])
        self._depth_fields = [self._field(table, roles.FROM) for table in logs]
        aimed = [self._field(t, roles.AZIMUTH, False) for t in (collars, surveys or logs[0])]
        self._has_magnetic = "mag" in " ".join(aimed).lower()
        read_collars = self._collars(collars)
        read_surveys = self._surveys(surveys) if surveys is not None else None
        if surveys is None and aimed[1] and self._field(logs[0], roles.DIP, False):
            read_surveys = self._surveys_among(logs[0])
        assays, geology = self._logs(logs)
        return DrillTables(
            tuple(self._ids.names),
            read_collars,
            read_surveys,
            assays,
            geology,
            self._sought(assays),
            self._class_names,
            self._units,
        )

    def _refuse_unknown_overrides(self, tables: list[CellTable]) -> None:
        fields = [name for table in tables for name in table.names]
        for role in OVERRIDDEN:
            for name in typed_names(self._options.columns.get(role.parameter, ()), fields):
                if not any(named_field(table.names, name) for table in tables):
                    raise InputError(f"No table has the field '{name}' ({role.parameter}).")

    def _field(self, table: CellTable, role: Role, required: bool = True) -> str:
        """The tables may call it by different names, so the parameter may list several."""
        fields = table.names
        typed = typed_names(self._options.columns.get(role.parameter, ()), fields)
        return next(filter(None, (named_field(fields, name) for name in typed)), "") or (
            table.field_for(role, required)
        )

    def _collars(self, table: CellTable) -> Collars:
        optional = [self._field(table, role, False) for role in (roles.AZIMUTH, roles.DIP)]
        optional.append(next(filter(roles.HOLE_DEPTH.fits, table.names), ""))
        fields = [self._field(table, roles.JOINING_HOLE), *filter(None, optional)]
        located = read_locations(table, fields, self._reading, with_elevation=True)
        ids, *others = located.columns
        self._ids = HoleIds(ids)
        positions = np.full((len(ids.cells), 3), np.nan)
        positions[located.records] = located.coordinates
        blank = Column(table.name, "", [None] * len(ids.cells), ids.rows)
        azimuths, dips, depths = (others.pop(0) if name else blank for name in optional)
        return Collars(
            self._rows(ids),
            positions,
            self._azimuths(azimuths),
            self._dips(dips),
            self._depths(depths),
        )

    def _surveys(self, table: CellTable) -> Surveys:
        wanted = (roles.JOINING_HOLE, roles.DEPTH, roles.AZIMUTH, roles.DIP)
        return self._stations(*self._read(table, wanted))

    def _stations(self, ids: Column, depths: Column, azimuths: Column, dips: Column) -> Surveys:
        rows = self._rows(ids)
        return Surveys(rows, self._depths(depths), self._azimuths(azimuths), self._dips(dips))

    def _surveys_among(self, assays: CellTable) -> Surveys | None:
        """Each direction holds from the first interval that gives it."""
        wanted = (roles.JOINING_HOLE, roles.FROM, roles.AZIMUTH, roles.DIP)
        columns = self._read(assays, wanted)
        aims = list(zip(*(columns[i].cells for i in (0, 2, 3)), strict=True))
        changes = [
            n
            for n, aim in enumerate(aims)
            if aim[2] not in (None, "") and (not n or aim != aims[n - 1])
        ]
        return self._stations(*(column.subset(changes) for column in columns)) if changes else None

    def _logs(self, tables: list[CellTable]) -> tuple[Intervals, tuple[Intervals, ...]]:
        note, bare, others = self._reading.log.note, [], []
        for table in tables:
            ids, starts, ends, *rest = self._read(
                table, (roles.JOINING_HOLE, roles.FROM, roles.TO), with_the_rest=True
            )
            bare.append(Intervals(self._rows(ids), self._depths(starts), self._depths(ends), {}))
            others.append(rest)
        if not self._has_assays:
            none = np.empty(0, dtype=int)
            bare.insert(0, Intervals(Rows("", none, none), np.empty(0), np.empty(0), {}))
            others.insert(0, [])
        fields = [column.name for columns in others for column in columns]
        domains = domain_fields(others, typed_names(self._options.domain_fields, fields))
        assayed = [without_excuses(column) for column in others[0] if column not in domains[0]]
        named = map(tables[0].field_index, typed_names(self._options.grade_fields, fields))
        wanted = [tables[0].names[i] for i in named]
        grades = grade_fields(tables[0].name, assayed, wanted) if self._has_assays else []
        chosen = [column.name.strip() for columns in [grades, *domains] for column in columns]
        names = iter(distinct_names(chosen))
        values = {next(names): self._grades(column) for column in grades}
        self._units = {
            name: column.unit
            for name, column in zip(values, grades, strict=True)
            if column.unit not in ("", unit_in_name(name))
        }
        note(f"Grades: {listed(list(values)) or 'none'}.")
        self._class_names: dict[str, tuple[str, ...]] = {}
        geology = []
        for intervals, columns, rest in zip(bare, domains, others, strict=True):
            codes = {}
            for column, name in zip(columns, names, strict=False):
                codes[name], self._class_names[name] = domain_classes(column.legible())
            # A log that gives no domain still shows how far the hole went, and where core was lost.
            if intervals is not bare[0]:
                lost = {LOST: lost_rows(rest, intervals.ends - intervals.starts)}
                geology.append(replace(intervals, columns=codes, not_barren=lost))
            elif codes:
                geology.append(replace(intervals, columns=codes))
        note(f"Composites stop at contacts of: {listed(list(self._class_names)) or 'none'}.")
        if unused := [name for name in fields if name.strip() not in chosen]:
            note(f"These fields are not used: {listed(unused)}.")
        has_grade = np.zeros(len(bare[0].starts), dtype=bool)
        for name, grade in values.items():
            if not is_measurement(name):
                has_grade |= grade > 0 if is_calculated(name) else ~np.isnan(grade)
        excused = excused_rows(others[0], grades, has_grade, bare[0].ends - bare[0].starts)
        return replace(bare[0], columns=values, not_barren=excused), tuple(geology)

    def _sought(self, assays: Intervals) -> tuple[str, ...]:
        grades = list(assays.columns)
        typed = typed_names(self._options.sought_fields, grades)
        for name in typed:
            if not named_field(grades, name):
                raise InputError(
                    f"'{name}' (SOUGHT_FIELDS) is not among the grades, which are {listed(grades)}."
                )
        return tuple(named_field(grades, name) for name in typed)

    def _read(
        self, table: CellTable, wanted: tuple[Role, ...], with_the_rest: bool = False
    ) -> list[Column]:
        fields = [self._field(table, role) for role in wanted]
        found = ", ".join(
            f"{role.title} is '{name}'" for role, name in zip(wanted, fields, strict=True)
        )
        self._reading.log.note(f"In '{table.name}', {found}.")
        rest = [name for name in table.names if with_the_rest and name not in fields]
        columns = table.read_columns(fields, unchecked=rest)
        if not columns[0].cells:
            raise InputError(f"'{table.name}' has no rows. Is its selection or filter empty?")
        return columns

    def _rows(self, ids: Column) -> Rows:
        return Rows(ids.table, np.array(ids.rows), self._ids.of(ids))

    def _grades(self, column: Column) -> Floats:
        values, notes = parse_assays(column.legible(), self._reading.negatives)
        for note in notes:
            self._reading.log.note(note)
        return values

    def _azimuths(self, column: Column) -> Floats:
        correction = self._options.azimuth_correction
        if correction is None and "mag" in column.name.lower():
            raise InputError(
                f"In '{column.table}', '{column.name}' is from magnetic north. Give the degrees to "
                "add to get the grid's azimuth (AZIMUTH_CORRECTION), which may be 0."
            )
        # Beside a magnetic azimuth, any other is the grid's already.
        is_corrected = "mag" in column.name.lower() or not self._has_magnetic
        return _numbers(column) + (correction or 0) * is_corrected

    def _dips(self, column: Column) -> Floats:
        dips = _numbers(column)
        known = dips[~np.isnan(dips)]
        is_open = self._options.dips == "auto" and "dip" not in column.name.lower()
        if is_open and len(known) and known.min() >= 0 and np.median(known) < _LEAST_USUAL_DIP:
            raise InputError(
                f"In '{column.table}', most of '{column.name}' is near 0, which may mean level or "
                "straight down. Say which, with DIPS."
            )
        return dips

    def _depths(self, column: Column) -> Floats:
        """In the coordinates' unit. One table that names its unit speaks for those that don't."""
        stated = list(filter(None, map(roles.stated_metres, [column.name, *self._depth_fields])))
        given = METRES_IN.get(self._options.depth_unit)
        own, wanted = given or next(iter(stated), None), self._reading.projection.metres
        if not wanted and (given or len(set(stated)) > 1):
            raise InputError(
                "Depths can't be converted, as the collars' unit isn't known. Set their CRS."
            )
        # A survey foot is two parts in a million longer than a foot.
        if not own or not wanted or not column.name or abs(own / wanted - 1) < 1e-5:
            return _numbers(column)
        self._reading.log.note(
            f"In '{column.table}', '{column.name}' is multiplied by {own / wanted:.5g} to be in "
            "the unit of the coordinates."
        )
        return _numbers(column) * own / wanted


def _numbers(column: Column) -> Floats:
    values = parse_numbers(column)
    return np.where(np.isin(values, MISSING_CODES), np.nan, values)
