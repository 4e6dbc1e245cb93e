"""The checked query under a DataFrame, and how to build one query on top of others."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Protocol, TypeGuard

from thresher import _engine, _nodes
from thresher._arguments import fold_case
from thresher._engine import Expression, From, Select
from thresher._handle import ConnectionHandle
from thresher._nodes import Node, syntax_of
from thresher._progress import progress_bar
from thresher.errors import InvalidInputError

#: An entry of a select list: what to compute, and the name of its column.
SelectItem = tuple[Node, str]

ALL_COLUMNS: SelectItem = (Node("leaf", Expression.star()), "")


class Query:
    """A statement that gives rows, with its connection. Making one checks its names and types."""

    #: The result schema of the last run. It differs from the checked one if a file has changed since.
    last_fields: list[tuple[str, str]] | None = None
    #: If `with_columns` made this query, its input and the added columns. The next call may merge with it.
    added_columns: tuple[Query, list[SelectItem]] | None = None
    #: If `concat` made this query, its inputs. The next call extends the list instead of nesting.
    union_inputs: Sequence[Query] = ()

    def __init__(
        self,
        connection: ConnectionHandle,
        statement: _engine.Statement,
        *,
        reads_catalog: bool,
        trusts_inputs: bool = False,
        height: int = _engine.levels_per_query,
        host: _engine.HostNames | None = None,
    ) -> None:
        """With `trusts_inputs`, the check uses the known schemas of the inputs without binding them.

        The query keeps what `host` supplies for the names that the database lacks.
        """
        self.connection = connection
        # The frame is the engine's form of the query, which has its schema and which another query can read.
        self.frame, self.statement = connection.native().check(statement, trusts_inputs, host)
        #: Whether it may read the tables of its connection, and so cannot run on another.
        self.reads_catalog = reads_catalog
        #: How many levels deep its syntax tree nests, which the engine limits.
        self.height = height

    def fields(self) -> list[tuple[str, str]]:
        """The name and the SQL type of each column. A text file's types may be inferred from a sample."""
        return self.last_fields or self.frame.schema()

    def final_fields(self) -> list[tuple[str, str]]:
        """As `fields`, but infers the column types of a text file from all of its rows."""
        if self.frame.is_guess():
            with progress_bar():
                self.frame = self.connection.native().infer_exactly(self.statement)
        return self.fields()

    def columns(self) -> list[str]:
        """The column names of the result, which may repeat."""
        return [name for name, _ in self.fields()]

    def input_names(self) -> list[str]:
        """The column names that a query on top of this one sees, where a repeated name gets a number."""
        return list(self.folded_names.values())

    def input_types(self) -> dict[str, str]:
        """The SQL type of each of `input_names`."""
        return dict(zip(self.input_names(), (kind for _, kind in self.frame.schema()), strict=True))

    @cached_property
    def folded_names(self) -> dict[bytes, str]:
        """Each of `input_names`, by its case-folded form."""
        columns = [name for name, _ in self.frame.schema()]
        names = {fold_case(name): name for name in columns}
        return names if len(names) == len(columns) else self.select([ALL_COLUMNS]).folded_names

    def as_input(self) -> _engine.Frame:
        """The frame that another query reads. An EXPLAIN cannot be a subquery, so it runs now."""
        return self.frame if self.statement.is_query() else self.materialize()

    def as_source(self, alias: str = "") -> From:
        """This query as an item of a FROM clause."""
        return From.frame(self.as_input(), alias)

    def as_select(self) -> Select:
        """`SELECT *` from this query."""
        return Select.all_of(self.as_source())

    @progress_bar()
    def materialize(self) -> _engine.Frame:
        """Runs the query, and keeps its rows in the engine."""
        rows = self.connection.native().collect(self.statement)
        self.connection.emit_warnings()
        return rows

    def select(
        self,
        items: Sequence[SelectItem],
        *,
        where: Node | None = None,
        group_by: Sequence[Node] | None = None,
        distinct_on: Sequence[Node] = (),
        order: Sequence[Node] = (),
    ) -> Query:
        """One SELECT from this query. The expressions must be valid in SQL as they are."""
        syntax = Select.make(
            [(syntax_of(node), name) for node, name in items],
            self.as_source(),
            where=None if where is None else syntax_of(where),
            group_by=None if group_by is None else [syntax_of(key) for key in group_by],
            distinct_on=[syntax_of(key) for key in distinct_on],
            order=[syntax_of(key) for key in order],
        )
        return derive(syntax, [self], [*(node for node, _ in items), *([where] if where else []), *order])


class FrameLike(Protocol):
    """A `DataFrame`, as the modules below that class see it."""

    _query: Query

    def drop_nulls(self) -> FrameLike: ...


def is_dataframe(value: object) -> TypeGuard[FrameLike]:
    return isinstance(getattr(value, "_query", None), Query)


def query_of_frame(connection: ConnectionHandle, frame: _engine.Frame) -> Query:
    """A query of rows that are already in memory."""
    statement = Select.all_of(From.frame(frame, "")).statement()
    return Query(connection, statement, reads_catalog=False, trusts_inputs=True)


def derive(syntax: Select, inputs: Sequence[Query], nodes: Sequence[Node] = (), nesting: int = 1) -> Query:
    """Checks a query that reads `inputs`, contains the expressions `nodes`, and nests `nesting` SELECTs."""
    subqueries = (
        part.value for node in nodes if "subquery" in node.kinds for part in _nodes.find(node, "subquery")
    )
    inputs = [*inputs, *subqueries]
    # A join takes one level more.
    below = max([each.height + (len(inputs) > 1) for each in inputs] + [node.height for node in nodes])
    height = below + nesting * _engine.levels_per_query
    # Leave room for the query that `show` puts on top.
    if height + _engine.levels_per_query > _engine.most_levels:
        raise InvalidInputError(
            f"A DataFrame may be at most about {_engine.most_levels // _engine.levels_per_query} "
            "verbs deep, and fewer with deep expressions: collect() it on the way to start anew"
        )
    return Query(
        _common_connection(inputs),
        syntax.statement(),
        reads_catalog=any(each.reads_catalog for each in inputs),
        trusts_inputs=True,
        height=height,
    )


def _common_connection(queries: Sequence[Query]) -> ConnectionHandle:
    """The connection whose tables the queries read; otherwise the first that is not the default one."""
    required = {query.connection for query in queries if query.reads_catalog}
    if len(required) > 1:
        raise InvalidInputError(
            "These DataFrames read the tables of different connections: collect() one first"
        )
    if required:
        return required.pop()
    return min((query.connection for query in queries), key=lambda each: each.is_default)
