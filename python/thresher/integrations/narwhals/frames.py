"""A lazy frame and the top-level functions, as Narwhals drives them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from types import ModuleType
from typing import Any

import narwhals

import thresher
from thresher import selectors
from thresher._charts import with_plain_numbers
from thresher._exports import with_plain_integers
from thresher._expr import named_column
from thresher.integrations.narwhals.data_types import engine_type, schema_of
from thresher.integrations.narwhals.expressions import Expression, forward, member, native


class Frame:
    _implementation = narwhals.Implementation.UNKNOWN

    def __init__(self, frame: thresher.DataFrame, version: Any) -> None:
        self.native = self._native_frame = frame
        self._version = version

    def __narwhals_lazyframe__(self) -> Frame:
        return self

    def __narwhals_namespace__(self) -> Namespace:
        return Namespace(self._version)

    def __native_namespace__(self) -> ModuleType:
        return thresher

    def _with_version(self, version: Any) -> Frame:
        return Frame(self.native, version)

    def _with_native(self, frame: thresher.DataFrame) -> Frame:
        return Frame(frame, self._version)

    def __getattr__(self, name: str) -> Callable[..., Frame]:
        verb = getattr(self.native, name)

        def unwrapped(value: Any) -> Any:
            return value.native if isinstance(value, Frame) else native(value)

        return lambda *arguments, **options: self._with_native(
            verb(*map(unwrapped, arguments), **{key: unwrapped(each) for key, each in options.items()})
        )

    @property
    def columns(self) -> list[str]:
        return self.native.columns

    @property
    def schema(self) -> dict[str, Any]:
        return schema_of(self.native, self._version)

    def collect_schema(self) -> dict[str, Any]:
        return self.schema

    def collect(self, backend: Any, **_: Any) -> Any:
        backend = backend or narwhals.Implementation.PYARROW
        if backend.is_pyarrow():
            rows = with_plain_integers(self.native.to_arrow(), list(self.native.schema.values()))
        else:
            rows = self.native.to_polars() if backend.is_polars() else self.native.to_pandas()
        return self._version.namespace.from_backend(backend).compliant.from_native(rows)

    def sink_parquet(self, file: Any) -> None:
        self.native.write_parquet(file)

    def lazy(self, *_: Any, **__: Any) -> Frame:
        return self

    def simple_select(self, *names: str) -> Frame:
        return self._with_native(self.native.select(*map(named_column, names)))

    def cast(self, dtypes: Mapping[str, Any]) -> Frame:
        return self._with_native(self.native.cast({name: engine_type(kind) for name, kind in dtypes.items()}))

    def explode(self, columns: Sequence[str], **options: bool) -> Frame:
        return self._with_native(self.native.explode(*columns, **options))

    def drop(self, columns: Sequence[str], *, strict: bool) -> Frame:
        return self._with_native(self.native.drop(*columns, strict=strict))

    def unique(self, subset: Sequence[str] | None, *, keep: Any, order_by: Sequence[str] | None) -> Frame:
        rows = self.native.sort(list(order_by)) if order_by else self.native
        return self._with_native(rows.unique(subset, keep=keep))

    def with_row_index(self, name: str, order_by: Sequence[str]) -> Frame:
        index = thresher.int_range(thresher.len()).over(order_by=list(order_by))
        return self._with_native(self.native.select(index.alias(name), thresher.all()))

    def aggregate(self, *aggregates: Expression) -> Frame:
        """The count makes it one row, even if all else is constant."""
        count = thresher.len().alias("row count of Narwhals")
        return self._with_native(self.native.select(*map(native, aggregates), count).drop(selectors.last()))

    def join(self, other: Frame, *, how: Any, **options: Any) -> Frame:
        merging = {"coalesce": how != "full"} if how in ("inner", "left", "full") else {}
        return self._with_native(self.native.join(other.native, how=how, **options | merging))

    def join_asof(self, other: Frame, **options: Any) -> Frame:
        for both, left, right in [("on", "left_on", "right_on"), ("by", "by_left", "by_right")]:
            if options[left] == options[right]:
                options[both], _ = options.pop(left), options.pop(right)
        return self._with_native(self.native.join_asof(other.native, **options))

    def group_by(self, keys: Sequence[Any], *, drop_null_keys: bool) -> Groups:
        return Groups(self, [native(key) for key in keys], drop_null_keys)


class Groups:
    def __init__(self, frame: Frame, keys: list[Any], drops_null_keys: bool) -> None:
        self._frame = frame
        self._groups = (frame.native.drop_nulls(keys) if drops_null_keys else frame.native).group_by(*keys)

    def agg(self, *aggregates: Expression) -> Frame:
        return self._frame._with_native(self._groups.agg(*map(native, aggregates)))


class Selectors:
    def __getattr__(self, name: str) -> Callable[..., Expression]:
        return member(selectors, name)

    def by_dtype(self, dtypes: Iterable[Any]) -> Expression:
        return Expression(selectors.by_dtype(*map(engine_type, dtypes)))

    def datetime(self, time_unit: Any, time_zone: Any) -> Expression:
        if time_unit is not None or time_zone not in (("*", None), ["*", None]):
            raise NotImplementedError("Not supported: selecting timestamps by their unit or zone")
        return Expression(selectors.datetime())


class Namespace:
    _implementation = narwhals.Implementation.UNKNOWN
    selectors = Selectors()

    def __init__(self, version: Any) -> None:
        self._version = version

    def __getattr__(self, name: str) -> Callable[..., Expression]:
        return member(thresher, {"list": "concat_list"}.get(name, name))

    def from_native(self, frame: thresher.DataFrame) -> Any:
        """Altair and Plotly use the first stable version, and take only eager frames."""
        if self._version.name != "V1":
            return Frame(frame, self._version)
        return self._version.namespace.from_backend("pyarrow").compliant.from_native(
            with_plain_numbers(frame._run())
        )

    def is_native(self, value: object) -> bool:
        return isinstance(value, thresher.DataFrame)

    def scan_csv(self, source: str, **options: Any) -> Frame:
        return Frame(thresher.read_csv(source, **options), self._version)

    def scan_parquet(self, source: str, **options: Any) -> Frame:
        return Frame(thresher.read_parquet(source, **options), self._version)

    def concat(self, items: Iterable[Frame], *, how: Any) -> Frame:
        return Frame(thresher.concat([item.native for item in items], how=how), self._version)

    def nth(self, indices: Sequence[int]) -> Expression:
        return Expression(thresher.nth(*indices))

    def lit(self, value: Any, dtype: Any) -> Expression:
        return Expression(thresher.lit(value, dtype and engine_type(dtype)), constant=value)

    def all_horizontal(self, *terms: Expression, ignore_nulls: bool) -> Expression:
        return forward(thresher.all_horizontal, *(_filled(terms, True) if ignore_nulls else terms))

    def any_horizontal(self, *terms: Expression, ignore_nulls: bool) -> Expression:
        return forward(thresher.any_horizontal, *(_filled(terms, False) if ignore_nulls else terms))

    def when_then(
        self, predicate: Expression, then: Expression, otherwise: Expression | None = None
    ) -> Expression:
        return forward(thresher.when(predicate.native).then(then.native).otherwise, otherwise)


def _filled(terms: Iterable[Expression], value: bool) -> list[thresher.Expr]:
    return [term.native.fill_null(value) for term in terms]
