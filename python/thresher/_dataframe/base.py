"""What every family of a frame's methods builds on: its query."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Self

from thresher import (
    _execution,
)
from thresher._expr import names_in
from thresher._query import Query
from thresher._result import Result, Rows


class Base(Rows):
    """The base of `DataFrame`."""

    _preview: tuple[Query, Callable[[], Query]] | None = None

    @classmethod
    def _of_query(cls, query: Query) -> Self:
        frame = cls.__new__(cls)
        frame._query = query
        return frame

    @classmethod
    def _of_preview(cls, preview: Query, make_query: Callable[[], Query]) -> Self:
        """A frame whose query is costly to make. Until something needs that, `preview` is shown."""
        frame = cls.__new__(cls)
        frame._preview = preview, make_query
        return frame

    @cached_property
    def _query(self) -> Query:
        """Every frame but one of `_of_preview` has this set from the start."""
        assert self._preview is not None
        return self._preview[1]()

    def _pending_preview(self) -> Query | None:
        return None if self._preview is None or "_query" in vars(self) else self._preview[0]

    def _shown_query(self) -> Query:
        return self._pending_preview() or self._query

    def _with_query(self, query: Query) -> Self:
        """The frame for a verb's result, which is this frame if the verb had nothing to do."""
        return self if query is self._query else self._of_query(query)

    def _fields(self) -> list[tuple[str, str]]:
        return self._query.fields()

    def _final_fields(self) -> list[tuple[str, str]]:
        return self._query.final_fields()

    def _run(self) -> Result:
        return _execution.execute(self._query)

    def _names(self, *columns: object) -> list[str]:
        """The names that some names, patterns, types and selectors stand for."""
        return names_in(self._query.input_types(), *columns)
