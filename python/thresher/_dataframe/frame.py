"""`DataFrame` itself: how one is made, shown and handed to SQL."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, Concatenate, Literal, ParamSpec, Self, TypeVar
from weakref import WeakValueDictionary

from thresher import (
    _display,
    _execution,
    _sources,
    _statements,
    _verbs,
)
from thresher._arguments import Names, columns_except
from thresher._charts import FrameColumn, SharedRun, chart_table
from thresher._dataframe.combining import ConcatMethod
from thresher._dataframe.writing import Writing
from thresher._expr import Expr, IntoColumns, named_column
from thresher._handle import default_handle
from thresher._left_out import Explains
from thresher._nodes import Node
from thresher._types import DataType
from thresher.errors import InvalidInputError

P = ParamSpec("P")
T = TypeVar("T")
#: By the id of the query, which a run keeps alive.
_SHARED_RUNS: WeakValueDictionary[int, SharedRun] = WeakValueDictionary()


class DataFrame(Writing, Explains):
    """A query that has not run. Each verb gives a new one, and checks its names and types at once.

    Each request for its rows runs it on the tables and files as they are then; `collect` keeps them. Where a
    verb takes columns, a string is a column's name.
    """

    _owner = "DataFrame"

    def __init__(
        self,
        data: object = None,
        schema: Sequence[str] | Mapping[str, DataType] | None = None,
        *,
        schema_overrides: Mapping[str, DataType] | None = None,
        orient: Literal["row", "col"] | None = None,
    ) -> None:
        """The rows of a dict of columns, a list of dicts, of rows or of columns, or what `from_arrow` takes.

        Args:
            schema: The names of the columns, or a dict of their types.
            schema_overrides: The types of some columns.
            orient: Whether the items of a list are rows or columns. By default, tuples and dicts are rows.
        """
        names = None if schema is None else list(schema)
        if data is None or isinstance(data, list | tuple | Mapping):
            self._query = _sources.from_pydict(default_handle(), _sources.columns_of(data, names, orient))
        else:
            self._query = _sources.from_arrow(default_handle(), data)
            if names is not None:
                self._query = self.rename(dict(zip(self.columns, names, strict=True)))._query
        if types := {**(schema if isinstance(schema, Mapping) else {}), **(schema_overrides or {})}:
            self._query = self.with_columns(
                [named_column(name).cast(kind) for name, kind in types.items()]
            )._query

    def __getitem__(self, name: str) -> Expr:
        """`col(name)`, if there is such a column. NumPy and matplotlib can also take it as its values."""
        if not isinstance(name, str):
            raise TypeError("A DataFrame is indexed by a column's name: use select, filter or limit")
        columns_except(self._query.input_names(), [name])  # Raises for an unknown name.
        run = _SHARED_RUNS.setdefault(id(self._query), SharedRun(partial(_execution.execute, self._query)))
        return FrameColumn.of(run, name)

    def _interchange(self, nan_as_null: bool = False, allow_copy: bool = True) -> object:
        return chart_table(_execution.execute(self._query)).__dataframe__(nan_as_null, allow_copy)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            # seaborn needs this protocol. Narwhals would prefer it to our plugin if the class had it.
            return self._interchange if name == "__dataframe__" else super().__getattr__(name)

    def _ipython_key_completions_(self) -> list[str]:
        return self.columns

    def lazy(self) -> Self:
        """The same frame, since all are lazy."""
        return self

    def clone(self) -> Self:
        """Another frame of the same query."""
        return self._of_query(self._query)

    def set_sorted(self, *columns: Names, descending: bool = False) -> Self:
        """The same frame. The engine finds out for itself whether rows are in order."""
        return self

    def sql(self, query: str, *, table_name: str = "self") -> DataFrame:
        """A query in SQL, in which this frame is the table `self`."""
        return DataFrame._of_query(
            _statements.lazy_query(self._query.connection, query, None, {table_name: self})
        )

    def scalar(self) -> Expr:
        """Its one value, for an expression of another frame. No row gives NULL, and two raise an error."""
        return Expr(Node("subquery", self._query), self.columns[0])

    def pipe(self, function: Callable[Concatenate[Self, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """`function(self, *args, **kwargs)`, for use in a chain of methods."""
        return function(self, *args, **kwargs)

    def cache(self) -> Self:
        """The same rows, computed once in a query that reads them more than once."""
        return self._with_query(_verbs.cache(self._query))

    def explain(self, *, analyze: bool = False) -> str:
        """The optimized plan as text. With `analyze` it runs, and adds rows, times and decisions."""
        return _execution.explain(self._query, analyze)

    def profile(self, path: str | PathLike[str]) -> None:
        """Run it, and write an HTML page of the plan, shaded by time, and of what each worker did."""
        _execution.write_profile(self._query, path)

    def show(self, n: int = _display.DEFAULT_ROWS) -> None:
        """Print the first `n` rows, as a table that fits the terminal or as a notebook's."""
        _display.show(self._shown_query(), n)

    def __repr__(self) -> str:
        return _display.render(self._shown_query())["text/plain"]

    def _repr_html_(self) -> str:
        return _display.render(self._shown_query())["text/html"]

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        """Lets a notebook get the text and the HTML from one run of the query."""
        return _display.render(self._shown_query())


def concat(frames: Iterable[DataFrame], *, how: ConcatMethod = "vertical") -> DataFrame:
    """The rows of each frame in turn. See `DataFrame.concat`."""
    listed = list(frames)
    if not listed:
        raise InvalidInputError("concat needs at least one DataFrame")
    return listed[0].concat(*listed[1:], how=how)


def select(*columns: IntoColumns, eager: bool = True, **named: object) -> DataFrame:
    """A frame of expressions that read no column, such as constants and ranges. `eager` has no effect."""
    return DataFrame({"thresher row of one": [0]}).select(*columns, **named)
