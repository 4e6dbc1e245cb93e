"""Where the engine's SQL differs from PostgreSQL's, whose constructs such as `insert().on_conflict` work."""

from __future__ import annotations

from typing import Any

from sqlalchemy import Column, Sequence, Table, schema, types
from sqlalchemy.dialects.postgresql.base import PGCompiler
from sqlalchemy.sql import compiler, elements

from thresher import _engine
from thresher._arguments import quoted
from thresher.errors import ParserError


class Preparer(compiler.IdentifierPreparer):
    def _requires_quotes(self, value: str) -> bool:
        """The parser knows which words are reserved."""
        if super()._requires_quotes(value):
            return True
        try:
            _engine.parse(
                f"CREATE TABLE {value} ({value} INT); SELECT {value} FROM {value} AS {value}".encode()
            )
        except ParserError:
            return True
        return False


class StatementCompiler(PGCompiler):
    def visit_sequence(self, seq: Sequence, **options: Any) -> str:  # type: ignore[override]
        return next_value(self.preparer.format_sequence(seq))

    def for_update_clause(self, select: Any, **options: Any) -> str:
        """There are no row locks: the first transaction to commit a change wins."""
        return ""

    def visit_truediv_binary(self, binary: Any, operator: Any, **options: Any) -> str:
        return self._generate_generic_binary(binary, " / ", **options)

    def visit_floordiv_binary(self, binary: Any, operator: Any, **options: Any) -> str:
        if all(isinstance(side.type, types.Integer) for side in (binary.left, binary.right)):
            return self._generate_generic_binary(binary, " // ", **options)
        return f"floor({self.visit_truediv_binary(binary, operator, **options)})"

    def visit_getitem_binary(self, binary: Any, operator: Any, **options: Any) -> str:
        return f"{self.process(binary.left, **options)}[{self.process(binary.right, **options)}]"

    def visit_json_getitem_op_binary(
        self, binary: Any, operator: Any, _cast_applied: bool = False, **options: Any
    ) -> str:
        operands = f"{self.process(binary.left, **options)}, {self.process(binary.right, **options)}"
        if isinstance(binary.type, types.JSON):
            return f"json_extract({operands})"
        wanted = self.dialect.type_compiler_instance.process(binary.type)
        return f"CAST(json_extract_string({operands}) AS {wanted})"

    visit_json_path_getitem_op_binary = visit_json_getitem_op_binary

    def visit_regexp_match_op_binary(self, binary: Any, operator: Any, **options: Any) -> str:
        operands = [binary.left, binary.right]
        if flags := binary.modifiers["flags"]:
            operands.append(elements.literal_column(quoted(flags, "'")))
        return f"regexp_matches({', '.join(self.process(operand, **options) for operand in operands)})"

    def visit_not_regexp_match_op_binary(self, binary: Any, operator: Any, **options: Any) -> str:
        return f"NOT {self.visit_regexp_match_op_binary(binary, operator, **options)}"


class DefinitionCompiler(compiler.DDLCompiler):
    """A key that counts by itself takes its values from a sequence, which comes and goes with its table."""

    def _own_sequence(self, table: Table) -> str | None:
        column = table.autoincrement_column
        if column is None or (column.server_default is not None and column.identity is None):
            return None
        if column.default is not None and not getattr(column.default, "optional", False):
            return None
        name = self.preparer.quote(f"{table.name}_{column.name}_seq")
        if _is_temporary(table):
            return name
        owner = self.preparer.schema_for_object(table)
        return f"{self.preparer.quote_schema(owner)}.{name}" if owner else name

    def visit_create_table(self, create: schema.CreateTable, **options: Any) -> str:
        statement: str = super().visit_create_table(create, **options)  # type: ignore[no-untyped-call]
        if (sequence := self._own_sequence(create.element)) is None:
            return statement
        kind = "TEMPORARY SEQUENCE" if _is_temporary(create.element) else "SEQUENCE"
        identity = getattr(create.element.autoincrement_column, "identity", None)
        counting = self.get_identity_options(identity) if identity else ""
        return f"CREATE {kind} IF NOT EXISTS {sequence} {counting};{statement}"

    def visit_drop_table(self, drop: schema.DropTable, **options: Any) -> str:
        statement: str = super().visit_drop_table(drop, **options)  # type: ignore[no-untyped-call]
        sequence = self._own_sequence(drop.element)
        return statement if sequence is None else f"{statement}; DROP SEQUENCE IF EXISTS {sequence}"

    def get_column_specification(self, column: Column[Any], **options: Any) -> str:
        text: str = super().get_column_specification(column, **options)
        if column is column.table.autoincrement_column and (sequence := self._own_sequence(column.table)):
            return f"{text} DEFAULT {next_value(sequence)}"
        return text

    def visit_drop_index(self, drop: schema.DropIndex, **options: Any) -> str:
        name = self._prepared_index_name(drop.element, include_schema=True)
        return f"DROP INDEX {'IF EXISTS ' if drop.if_exists else ''}{name}"


def _is_temporary(table: Table) -> bool:
    return any(prefix.upper().startswith("TEMP") for prefix in table._prefixes)


def next_value(sequence: str) -> str:
    return "nextval(" + quoted(sequence, "'") + ")"
