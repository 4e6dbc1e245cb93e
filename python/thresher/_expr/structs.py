"""The methods of `expr.struct`."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from thresher import _nodes
from thresher._arguments import Names, columns_except, flattened
from thresher._engine import Expression
from thresher._expr.namespace import E, Namespace
from thresher._expr.operand import FIELD_PLACEHOLDER, IntoColumns, Probe
from thresher._nodes import Node
from thresher.errors import InvalidInputError

#: What `field` reads from, in `with_fields`.
UPDATED_STRUCT = Node("leaf", Expression.column("", "the struct of with_fields"))


class StructMethods(Namespace[E]):
    """`DataFrame.unnest` turns all the fields into columns."""

    _owner = "Expr.struct"

    def field(self, name: Names, *more_names: str) -> E:
        """A field, under its own name. Several names, "*" or a pattern such as "^a.*$" give several."""
        names: list[str] = flattened(name, more_names)
        if len(names) == 1 and not _is_pattern(names[0]):
            return self._expr._call("struct_extract", names[0]).alias(names[0])

        def resolve(node: Node, probe: Probe) -> list[tuple[Node, str]]:
            known = self._field_names(node, probe)
            chosen = [each for name in names for each in _matches(name, known)]
            return [(self._expr._of(node, None)._call("struct_extract", each)._node, each) for each in chosen]

        return self._expr._combine("typed", resolve, self._expr).alias(FIELD_PLACEHOLDER)

    def __getitem__(self, key: str | int) -> E:
        """A field, by its name or by its position from 0."""
        if isinstance(key, str):
            return self.field(key)

        def resolve(node: Node, probe: Probe) -> list[tuple[Node, str]]:
            name = self._field_names(node, probe)[key]
            return [(self._expr._of(node, None)._call("struct_extract", name)._node, name)]

        return self._expr._combine("typed", resolve, self._expr).alias(FIELD_PLACEHOLDER)

    def unnest(self) -> E:
        """A column for each field."""
        return self.field("*")

    def with_fields(self, *exprs: IntoColumns, **named: object) -> E:
        """The struct with these fields replaced or added. In them, `field(name)` is one of its own."""
        given = [
            *self._expr._columns(*exprs),
            *(self._expr._operand(each).alias(name) for name, each in named.items()),
        ]
        names = ["", *(each._name or "literal" for each in given)]

        def own_fields(leaf: Node) -> Node:
            return self._expr._node if leaf is UPDATED_STRUCT else leaf

        fields = [each._of(_nodes.replace(each._node, "leaf", own_fields), None) for each in given]
        updated = self._expr._apply(
            lambda *parts: Expression.call("python struct_update", parts, names), *fields
        )
        return self._expr._if_else(self._expr.is_not_null(), updated)

    def rename_fields(self, names: Sequence[str]) -> E:
        """The struct with these names for its fields, in their order."""

        def renamed(old: list[str]) -> dict[str, str]:
            if len(names) != len(old):
                raise InvalidInputError(f"The struct has {len(old)} fields, but there are {len(names)} names")
            return dict(zip(names, old, strict=True))

        return self._repacked(renamed)

    def drop(self, names: Names) -> E:
        """The struct without these fields."""
        return self._repacked(lambda old: {name: name for name in columns_except(old, flattened(names))})

    def json_encode(self) -> E:
        """The struct as JSON text."""
        return self._expr._call("to_json").cast(str)._or("null")

    def _repacked(self, choose: Callable[[list[str]], dict[str, str]]) -> E:
        """`choose` is given the names of the fields, and maps each new name to an old one."""

        def resolve(node: Node, probe: Probe) -> list[tuple[Node, str]]:
            struct = self._expr._of(node, None)
            sources = choose(self._field_names(node, probe))
            fields = [struct._call("struct_extract", name) for name in sources.values()]
            return [(struct._if_else(struct.is_not_null(), packed(list(sources), fields))._node, "")]

        return self._expr._combine("typed", resolve, self._expr)

    def _field_names(self, node: Node, probe: Probe) -> list[str]:
        if not (sql_type := probe(node)[0][1]).startswith("STRUCT") or sql_type.endswith("]"):
            raise InvalidInputError(f"The methods of structs cannot take a {sql_type}")
        return [name for name, _ in probe(self._expr._of(node, None)._call("unnest")._node)]


def packed(names: Sequence[str], fields: Sequence[E]) -> E:
    """A struct of the fields."""
    if not fields:
        raise InvalidInputError("A struct needs at least one field")
    return fields[0]._apply(lambda *parts: Expression.call("python struct_pack", parts, names), *fields[1:])


def _is_pattern(name: str) -> bool:
    return name == "*" or (name.startswith("^") and name.endswith("$"))


def _matches(name: str, known: list[str]) -> list[str]:
    if name in known or not _is_pattern(name):
        return [name]
    return [each for each in known if name == "*" or re.search(name, each)]
