"""Works out a QGIS expression for whole arrays. QGIS parses it, and nothing of it is run."""

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np
from qgis.core import QgsExpression, QgsExpressionNode

from ....engine.errors import InputError
from ....engine.tables.names import find_field, listed

_LONGEST, _DEEPEST = 2000, 150
_OPERATORS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "AND": np.logical_and,
    "OR": np.logical_or,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": np.abs,
    "clamp": lambda low, value, high: np.clip(value, low, high),
    "exp": np.exp,
    "if": np.where,
    "ln": np.log,
    "log10": np.log10,
    "max": lambda *values: reduce(np.maximum, values),
    "min": lambda *values: reduce(np.minimum, values),
    "sqrt": np.sqrt,
}
_KINDS = QgsExpressionNode.NodeType


class Expression:
    """`names` are the attributes that there are, and `used` those that it needs."""

    def __init__(self, text: str, source: str, names: Sequence[str]) -> None:
        if len(text) > _LONGEST:
            raise InputError(f"The expression is over {_LONGEST:,} characters long. Use two steps.")
        self._parsed = QgsExpression(text)
        if self._parsed.hasParserError() or self._parsed.rootNode() is None:
            problem = " ".join(self._parsed.parserErrorString().split())[:200]
            raise InputError(f"The expression can't be read: {problem}")
        columns = sorted(self._parsed.referencedColumns())
        self._names = {name: names[find_field(source, names, name)] for name in columns}
        if not self._names:
            raise InputError(
                f"The expression names no attribute. Put one of these in double quotes: "
                f"{listed(names)}."
            )
        self.used = set(self._names.values())

    def of(self, attributes: Mapping[str, np.ndarray]) -> np.ndarray:
        try:
            with np.errstate(all="ignore"):
                return np.asarray(self._value(self._parsed.rootNode(), attributes, 0), dtype=float)
        except InputError:
            raise
        except (TypeError, ValueError):
            raise InputError(
                "The expression mixes text with numbers. Names go in double quotes, and a domain "
                "in single ones, as in if(\"rock\" = 'Vein', 3.1, 2.7)."
            ) from None

    def _value(self, node: Any, attributes: Mapping[str, np.ndarray], depth: int) -> Any:
        def value(child: Any) -> Any:
            return self._value(child, attributes, depth + 1)

        if depth > _DEEPEST:
            raise InputError("The expression is nested too deeply. Use two steps.")
        kind = node.nodeType()
        if kind == _KINDS.ntLiteral and isinstance(node.value(), (int, float, str)):
            return node.value() if isinstance(node.value(), str) else np.float64(node.value())
        if kind == _KINDS.ntColumnRef:
            return attributes[self._names[node.name()]]
        if kind == _KINDS.ntUnaryOperator:
            return (np.negative if node.text() == "-" else np.logical_not)(value(node.operand()))
        if kind == _KINDS.ntBinaryOperator and node.text() in _OPERATORS:
            sides = [value(node.opLeft()), value(node.opRight())]
            if len({np.asarray(side).dtype.kind == "U" for side in sides}) > 1:
                raise TypeError
            return _OPERATORS[node.text()](*sides) * 1.0
        if kind == _KINDS.ntCondition and node.elseExp() is not None:
            cases = [
                (value(each.whenExp()) != 0, value(each.thenExp())) for each in node.conditions()
            ]
            return reduce(
                lambda rest, case: np.where(case[0], case[1], rest),
                cases[::-1],
                value(node.elseExp()),
            )
        if kind == _KINDS.ntFunction:
            name = QgsExpression.Functions()[node.fnIndex()].name()
            if name in _FUNCTIONS and node.args():
                return _FUNCTIONS[name](*map(value, node.args().list()))
        raise InputError(
            f"'{node.dump()[:60]}' can't be used here. There are {listed(list(_OPERATORS))}, NOT, "
            f"CASE with an ELSE, and the functions {listed(list(_FUNCTIONS))}."
        )
