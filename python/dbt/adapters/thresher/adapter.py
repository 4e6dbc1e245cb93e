"""What dbt asks of an adapter in Python. The SQL is in the macros of dbt/include/thresher."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from dbt.adapters.base import BaseRelation, Column, available
from dbt.adapters.base.impl import ConstraintSupport
from dbt.adapters.capability import Capability, CapabilityDict, CapabilitySupport, Support
from dbt.adapters.sql import SQLAdapter
from dbt_common.contracts.constraints import ConstraintType

from dbt.adapters.thresher.connections import ThresherConnectionManager
from thresher._arguments import quoted
from thresher._types import INTEGER_TYPES, base_type

if TYPE_CHECKING:
    import agate


@dataclass
class ThresherColumn(Column):  # type: ignore[misc]
    """Its `dtype` is a whole type of SQL, and no string has a length."""

    @property
    def data_type(self) -> str:
        return str(self.dtype)

    def is_integer(self) -> bool:
        return self.dtype.upper() in INTEGER_TYPES

    def is_numeric(self) -> bool:
        return base_type(self.dtype.upper()) in ("DECIMAL", "NUMERIC")

    def can_expand_to(self, other_column: Column) -> bool:
        return False


@dataclass(frozen=True, eq=False, repr=False)
class ThresherRelation(BaseRelation):  # type: ignore[misc]
    #: For a source that is files, what stands in its place after FROM.
    location: str | None = None

    @classmethod
    def create_from(cls, quoting: Any, relation_config: Any, **options: Any) -> Any:
        """An `external_location` is a path or a table function, in which `{name}` is the source's."""
        source = relation_config
        if getattr(source, "resource_type", None) == "source":
            meta = source.source_meta | source.meta | (source.config.get("meta") or {})
            if location := meta.get("external_location"):
                is_call = location.rstrip().endswith(")")
                for key in ("name", "identifier", "schema"):
                    value = getattr(source, key)
                    location = location.replace(f"{{{key}}}", value.replace("'", "''") if is_call else value)
                options["location"] = location if is_call else quoted(location.strip("'"), "'")
        return super().create_from(quoting, relation_config, **options)

    def render(self) -> str:
        return self.location or str(super().render())

    def _is_exactish_match(self, field: Any, value: str) -> bool:
        """Names ignore their case, quoted or not."""
        return bool(self.path.get_lowered_part(field) == value.lower())

    def quoted(self, identifier: str) -> str:
        return quoted(identifier)


class ThresherAdapter(SQLAdapter):  # type: ignore[misc]
    ConnectionManager = ThresherConnectionManager
    Column = ThresherColumn
    Relation = ThresherRelation
    CONSTRAINT_SUPPORT = dict.fromkeys(
        set(ConstraintType) - {ConstraintType.custom}, ConstraintSupport.ENFORCED
    )
    _capabilities = CapabilityDict({Capability.SchemaMetadataByRelations: CapabilitySupport(Support.Full)})

    @classmethod
    def date_function(cls) -> str:
        return "now()"

    @classmethod
    def convert_number_type(cls, agate_table: agate.Table, col_idx: int) -> str:
        numbers = agate_table.columns[col_idx].values_without_nulls()
        if any(number % 1 for number in numbers):
            return "double"
        return cls.convert_integer_type(agate_table, col_idx)

    @classmethod
    def convert_integer_type(cls, agate_table: agate.Table, col_idx: int) -> str:
        largest = max(map(abs, agate_table.columns[col_idx].values_without_nulls()), default=0)
        return "integer" if largest < 2**31 else "bigint" if largest < 2**63 else "hugeint"

    @available  # type: ignore[untyped-decorator]
    def string_literal(self, text: object) -> str:
        return quoted(str(text), "'")

    @available  # type: ignore[untyped-decorator]
    def commit_if_open(self) -> None:
        if self.connections.get_thread_connection().transaction_open:
            self.connections.commit()

    def valid_incremental_strategies(self) -> list[str]:
        return ["append", "delete+insert", "merge", "microbatch"]
