"""The methods of `expr.name`."""

from __future__ import annotations

import re
from collections.abc import Callable

from thresher import _nodes
from thresher._expr.namespace import E, Namespace
from thresher._expr.operand import NAME_PLACEHOLDER
from thresher._expr.structs import StructMethods
from thresher._patterns import re2_replacement
from thresher.errors import InvalidInputError


class NameMethods(Namespace[E]):
    """For an expression of several columns, these name each result after its column."""

    _owner = "Expr.name"

    def prefix(self, prefix: str) -> E:
        """The same with text before its name."""
        return self._rename_now(lambda name: prefix + name)

    def suffix(self, suffix: str) -> E:
        """The same with text after its name."""
        return self._rename_now(lambda name: name + suffix)

    def map(self, function: Callable[[str], str]) -> E:
        """The same under the name that a function makes of its name."""
        return self._expr._combine("named", function, self._expr)

    def to_lowercase(self) -> E:
        """The same with its name in lower case."""
        return self.map(str.lower)

    def to_uppercase(self) -> E:
        """The same with its name in upper case."""
        return self.map(str.upper)

    def strip_prefix(self, prefix: str) -> E:
        """The same without this text at the start of its name."""
        return self.map(lambda name: name.removeprefix(prefix))

    def strip_suffix(self, suffix: str) -> E:
        """The same without this text at the end of its name."""
        return self.map(lambda name: name.removesuffix(suffix))

    def replace(self, pattern: str, value: str, *, literal: bool = False) -> E:
        """The same with each match in its name replaced. Unless `literal`, `$1` is the first group."""
        if literal:
            return self.map(lambda name: name.replace(pattern, value))
        template = re.sub(
            r"\\(\d)|\\\\", lambda it: rf"\g<{it[1]}>" if it[1] else it[0], re2_replacement(value, pattern)
        )
        return self.map(lambda name: re.sub(pattern, template, name))

    def keep(self) -> E:
        """The same under the name of the first column that it reads."""
        node = self._expr._node
        columns = [column.value[1] for column in _nodes.find(node, "column")]
        if "selector" not in node.kinds and not columns:
            raise InvalidInputError("name.keep needs an expression that reads a column")
        # `find` goes from right to left.
        return self._expr.alias(NAME_PLACEHOLDER if "selector" in node.kinds else columns[-1])

    def map_fields(self, function: Callable[[str], str]) -> E:
        """The struct with its fields under the names that a function makes of theirs."""
        return StructMethods(self._expr)._repacked(lambda names: {function(name): name for name in names})

    def prefix_fields(self, prefix: str) -> E:
        """The struct with text before the name of each field."""
        return self.map_fields(lambda name: prefix + name)

    def suffix_fields(self, suffix: str) -> E:
        """The struct with text after the name of each field."""
        return self.map_fields(lambda name: name + suffix)

    def _rename_now(self, change: Callable[[str], str]) -> E:
        if "named" in self._expr._node.kinds:
            return self.map(change)
        return self._expr.alias(change(self._expr._name or "literal"))
