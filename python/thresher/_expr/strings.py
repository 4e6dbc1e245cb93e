"""The methods of `expr.str`."""

from __future__ import annotations

import datetime
import re
from collections.abc import Mapping, Sequence
from typing import Literal

from thresher._arguments import in_range, one_of, slice_bounds
from thresher._expr.lists import ListMethods, for_each
from thresher._expr.namespace import E, Namespace
from thresher._expr.operand import Operand
from thresher._expr.structs import packed
from thresher._expr.times import Ambiguous, DateTimeMethods
from thresher._patterns import WHITE_SPACE, group_names, re2_replacement, unicode_pattern
from thresher._types import DataType, Datetime, Int64, MomentType, TimeUnit, sql_type
from thresher.errors import InvalidInputError, NotSupportedError


class StringMethods(Namespace[E]):
    """Positions count characters, from 0. Regular expressions are RE2's, with the classes of Unicode."""

    _owner = "Expr.str"

    def len_chars(self) -> E:
        """The number of characters."""
        return self._expr._call("length")

    def len_bytes(self) -> E:
        """The number of bytes."""
        return self._expr._call("strlen")

    def to_lowercase(self) -> E:
        """In lower case."""
        return self._expr._call("python lower")

    def to_uppercase(self) -> E:
        """In upper case."""
        return self._expr._call("python upper")

    length = len_chars
    lower = to_lowercase
    upper = to_uppercase

    def to_titlecase(self) -> E:
        """With the first letter of each run of letters in upper case, and the others in lower case."""

        def capitalized(word: E) -> E:
            first = StringMethods(word._call("left", 1))
            # The word is lowered as a whole, since the form of a sigma depends on what is before it.
            rest = word._call("python lower")._call("substring", first.to_lowercase()._call("length") + 1)
            # A ligature becomes several capitals.
            capitals = StringMethods(first.to_uppercase())
            return capitals.head(1) + StringMethods(capitals.slice(1)).to_lowercase() + rest

        words = self._expr._call("regexp_extract_all", r"\pL+|\PL+")
        return ListMethods(for_each("list_transform", words, capitalized)).join("")

    def reverse(self) -> E:
        """Backwards."""
        return self._expr._call("reverse")

    def escape_regex(self) -> E:
        """A pattern that matches just this text."""
        return self._expr._call("regexp_replace", r"[\\.+*?()|\[\]{}^$#&~-]", r"\\\0", "g")

    def contains(self, pattern: str | Operand, *, literal: bool = False) -> E:
        """Whether a regular expression, or `literal` text, occurs in it."""
        is_plain = literal or (isinstance(pattern, str) and pattern.replace(" ", "").isalnum())
        if is_plain:
            return self._expr._call("contains", pattern)
        return self._expr._call(
            "regexp_matches", unicode_pattern(pattern) if isinstance(pattern, str) else pattern
        )

    def contains_any(self, patterns: Sequence[str], *, ascii_case_insensitive: bool = False) -> E:
        """Whether any of these texts occurs in it."""
        return self._expr._call("regexp_matches", _any_of(patterns, ascii_case_insensitive))

    def count_matches(self, pattern: str, *, literal: bool = False) -> E:
        """How often a regular expression, or `literal` text, occurs in it."""
        return self.extract_all(_any_of([pattern]) if literal else pattern)._call("len")

    def find(self, pattern: str, *, literal: bool = False) -> E:
        """The number of characters before the first match, or NULL if there is none."""
        before = self.extract(f"^((?s:.*?))(?:{_any_of([pattern]) if literal else pattern})")
        return before._call("length")

    def starts_with(self, prefix: str | Operand) -> E:
        """Whether it starts with the text."""
        return self._expr._call("starts_with", prefix)

    def ends_with(self, suffix: str | Operand) -> E:
        """Whether it ends with the text."""
        return self._expr._call("ends_with", suffix)

    def like(self, pattern: str | Operand) -> E:
        """Whether all of it fits a pattern in which `%` is any text and `_` any character."""
        return self._expr._call("~~", pattern)

    def ilike(self, pattern: str | Operand) -> E:
        """As `like`, but whatever the case."""
        return self._expr._call("~~*", pattern)

    def slice(self, offset: int | Operand, length: int | Operand | None = None) -> E:
        """At most `length` characters from `offset` on, which counts from the end if it is negative."""
        if isinstance(offset, Operand) or isinstance(length, Operand):
            size, given = self.len_chars(), self._expr._operand(offset)
            start = given + size * (given < 0)
            end = size if length is None else (start + length)._or(size)
            return self.head(end.clip(0))._call("substring", start.clip(0) + 1)
        first, last = slice_bounds(offset, length)
        if offset >= 0 and length:
            return self._expr._call("substring", first, length)
        return self._expr._call("array_slice", first, last)

    def head(self, n: int | Operand) -> E:
        """The first `n` characters."""
        return self._expr._call("left", n)

    def tail(self, n: int | Operand) -> E:
        """The last `n` characters."""
        return self._expr._call("right", n)

    def strip_chars(self, characters: str | None = None) -> E:
        """Without these characters, or white space, at either end."""
        return self._expr._call("trim", WHITE_SPACE if characters is None else characters)

    def strip_chars_start(self, characters: str | None = None) -> E:
        """Without these characters, or white space, at the start."""
        return self._expr._call("ltrim", WHITE_SPACE if characters is None else characters)

    def strip_chars_end(self, characters: str | None = None) -> E:
        """Without these characters, or white space, at the end."""
        return self._expr._call("rtrim", WHITE_SPACE if characters is None else characters)

    def strip_prefix(self, prefix: str | Operand) -> E:
        """Without this text at its start."""
        size = self._expr._operand(prefix)._call("length") * self.starts_with(prefix)
        return self._expr._call("substring", size + 1)

    def strip_suffix(self, suffix: str | Operand) -> E:
        """Without this text at its end."""
        return self.head(
            self.len_chars() - self._expr._operand(suffix)._call("length") * self.ends_with(suffix)
        )

    def pad_start(self, length: int, fill_char: str = " ") -> E:
        """Filled at the start to at least `length` characters."""
        return self._expr._call("lpad", self.len_chars().clip(length).cast("INTEGER"), fill_char)

    def pad_end(self, length: int, fill_char: str = " ") -> E:
        """Filled at the end to at least `length` characters."""
        return self._expr._call("rpad", self.len_chars().clip(length).cast("INTEGER"), fill_char)

    def zfill(self, length: int) -> E:
        """Filled with zeros at the start, after any sign, to at least `length` bytes."""
        zeros = (length - self.len_bytes())._call_reflected("repeat", "0")
        is_signed = self.starts_with("-") | self.starts_with("+")
        return self._expr._if_else(is_signed, self.head(1) + zeros + self.slice(1), zeros + self._expr)

    def replace(self, pattern: str, value: str, *, literal: bool = False, n: int = 1) -> E:
        """With the first match replaced. Unless `literal`, `$1` in the value is the pattern's first group."""
        if n != 1:
            raise NotSupportedError("Not supported: a count of matches to replace. Use replace_all")
        return self._replace(pattern, value, literal, "")

    def replace_all(self, pattern: str, value: str, *, literal: bool = False) -> E:
        """As `replace`, for every match."""
        return self._replace(pattern, value, literal, "g")

    def replace_many(
        self,
        patterns: Sequence[str] | Mapping[str, str],
        replace_with: Sequence[str] | None = None,
        *,
        ascii_case_insensitive: bool = False,
    ) -> E:
        """With each of some texts replaced: those of a dict, or of a list by those of another.

        Of those that start at one place, the one that is listed first is replaced.
        """
        if isinstance(patterns, Mapping):
            replace_with, patterns = list(patterns.values()), list(patterns)
        if replace_with is None:
            raise TypeError("replace_many needs the new texts, unless the old ones are the keys of a dict")
        new = [replace_with] if isinstance(replace_with, str) else list(replace_with)
        if len(new) not in (1, len(patterns)) or not all(patterns):
            raise InvalidInputError(
                "replace_many needs a new text for each old one, and no old one may be empty"
            )

        def replaced(piece: E) -> E:
            tests = [
                piece._call("regexp_full_match", _any_of([old], ascii_case_insensitive)) for old in patterns
            ]
            pairs = zip(tests, new * len(tests) if len(new) == 1 else new, strict=True)
            return piece._cases(*(part for pair in pairs for part in pair), piece) if tests else piece

        pieces = self._expr._call("regexp_extract_all", _any_of(patterns, ascii_case_insensitive) + "|(?s:.)")
        return ListMethods(for_each("list_transform", pieces, replaced)).join("")

    def extract(self, pattern: str, group_index: int = 1) -> E:
        """A group of the first match, or NULL if it matched nothing. Group 0 is the whole of it."""
        return self._expr._call("regexp_extract_all", unicode_pattern(pattern), group_index)._call(
            "python list_first"
        )

    def extract_all(self, pattern: str) -> E:
        """A list of the matches."""
        return self._expr._call("regexp_extract_all", unicode_pattern(pattern))

    def extract_groups(self, pattern: str) -> E:
        """A struct of the groups of the first match, by their names or else their numbers."""
        names = [name or str(number) for number, name in enumerate(group_names(pattern), 1)]
        struct = packed(names, [self.extract(pattern, number + 1) for number in range(len(names))])
        return self._expr._if_else(self._expr.is_not_null(), struct)

    def split(self, by: str | Operand, *, literal: bool = True) -> E:
        """A list of the parts between separators, which are a text or else a regular expression."""
        if not literal:
            return self._expr._call(
                "regexp_split_to_array", unicode_pattern(by) if isinstance(by, str) else by
            )
        parts = self._expr._call("string_split", by)
        if isinstance(by, str) and by:
            return parts
        separator = self._expr._operand(by)
        parts = self._expr._if_else(
            self._expr.eq("") & separator.eq(""), ListMethods(parts).slice(0, 0), parts
        )
        return parts if isinstance(by, str) else self._expr._if_else(separator.is_not_null(), parts)

    def split_exact(self, by: str, n: int) -> E:
        """A struct of the first `n` + 1 parts, named field_0 and so on."""
        return _numbered(
            [ListMethods(self.split(by)).get(place) for place in range(in_range("count", n, 0) + 1)]
        )

    def splitn(self, by: str, n: int) -> E:
        """A struct of `n` parts, named field_0 and so on, of which the last is all the rest."""
        parts = ListMethods(self.split(by))
        rest = self._expr._if_else(
            parts.len() >= in_range("count", n, 1), ListMethods(parts.slice(n - 1)).join(by)
        )
        return _numbered([*(parts.get(place) for place in range(n - 1)), rest])

    def join(self, delimiter: str = "", *, ignore_nulls: bool = True) -> E:
        """An aggregate: the strings of a group in one, in the order of their rows."""
        return ListMethods(self._expr.implode()).join(delimiter, ignore_nulls=ignore_nulls)

    def encode(self, encoding: Literal["hex", "base64"]) -> E:
        """Its bytes as text."""
        data = self._expr._call("encode")
        is_hex = one_of("encoding", encoding, ["hex", "base64"]) == "hex"
        return data._call("hex")._call("lower") if is_hex else data._call("to_base64")

    def decode(self, encoding: Literal["hex", "base64"], *, strict: bool = True) -> E:
        """The bytes that it encodes. Other text raises an error, or becomes NULL unless `strict`."""
        if one_of("encoding", encoding, ["hex", "base64"]) == "base64":
            data = self._expr._call("from_base64")
            return data if strict else data._call("try")
        problem = self._expr._call_reflected("||", "Hexadecimal text needs two digits for each byte: ")
        data = self._expr._call("unhex")
        data = data if strict else data._call("try")
        return self._expr._if_else(
            (self.len_bytes() % 2).eq(1), problem._call("error") if strict else None, data
        )

    def json_decode(self, dtype: DataType) -> E:
        """The JSON text as a value of this type. Members that it lacks are NULL, and others are ignored."""
        return self._expr.cast("JSON").cast(dtype, strict=False)

    def json_path_match(self, json_path: str) -> E:
        """The text of the value at a path such as "$.a[0]", or NULL if there is none or it is not JSON."""
        return self._expr.cast("JSON", strict=False)._call("json_extract_string", json_path)

    def to_integer(self, *, base: Literal[2, 10, 16] = 10, dtype: DataType = Int64, strict: bool = True) -> E:
        """The text parsed as an integer. Other text raises an error, or becomes NULL unless `strict`."""
        if one_of("base", str(base), ["2", "10", "16"]) == "10":
            return self._expr.cast(dtype, strict=strict)
        digits = self.replace(r"^[+-]?", "0b" if base == 2 else "0x")._apply(
            lambda text: text.cast("HUGEINT", not strict)
        )
        return self._expr._if_else(self.starts_with("-"), -digits, digits).cast(dtype, strict=strict)

    def to_decimal(self, *, scale: int) -> E:
        """The text parsed as a decimal with so many places, or NULL if it is no number."""
        return self._expr.cast(f"DECIMAL(38, {in_range('scale', scale, 0, 38)})", strict=False)

    def to_datetime(
        self,
        format: str | None = None,
        *,
        time_unit: TimeUnit | None = None,
        time_zone: str | None = None,
        strict: bool = True,
        ambiguous: Ambiguous = "raise",
    ) -> E:
        """The text parsed as a timestamp, in ISO 8601 or in a format such as "%d/%m/%Y %H:%M".

        An offset gives the time in UTC, or in `time_zone`. Text without one is a time in that zone. Other
        text raises an error, or becomes NULL unless `strict`.
        """
        if format is None:
            moment = self._expr._call("python iso_timestamp", strict)
        else:
            moment = self._expr._call("python strptime" if strict else "python try_strptime", format)
        if time_zone is not None:
            has_offset = (
                self.contains(r":\d\d(\.\d*)? ?(Z|[+-]\d\d(:?\d\d)?)$")
                if format is None
                else bool(re.search(r"%(:*z|\+|s)", format))
            )
            local = DateTimeMethods(moment).replace_time_zone(time_zone, ambiguous=ambiguous)
            moment = self._expr._if_else(
                self._expr._operand(has_offset), moment._call("python convert_zone", time_zone), local
            )
        return moment if time_unit is None else moment.cast(Datetime(time_unit, time_zone))

    def to_date(self, format: str | None = None, *, strict: bool = True) -> E:
        """As `to_datetime`, but a date."""
        if format is None:
            return self._expr.cast("DATE", strict=strict)
        return DateTimeMethods(self.to_datetime(format, strict=strict)).date()

    def to_time(self, format: str | None = None, *, strict: bool = True) -> E:
        """As `to_datetime`, but a time of day."""
        if format is None:
            return self._expr.cast("TIME", strict=strict)
        return DateTimeMethods(self.to_datetime(format, strict=strict)).time()

    def strptime(self, dtype: DataType, format: str | None = None, *, strict: bool = True) -> E:
        """`to_date`, `to_time` or `to_datetime`, by the type."""
        if isinstance(dtype, MomentType):
            return self.to_datetime(
                format, time_unit=dtype.time_unit, time_zone=dtype.time_zone, strict=strict
            )
        parsers = {"DATE": self.to_date, "TIME": self.to_time, sql_type(datetime.datetime): self.to_datetime}
        return parsers[one_of("dtype", sql_type(dtype), list(parsers))](format, strict=strict)

    def _replace(self, pattern: str, value: str, literal: bool, options: str) -> E:
        if literal:
            return self._expr._call("regexp_replace", pattern, value.replace("\\", "\\\\"), options + "l")
        return self._expr._call(
            "regexp_replace", unicode_pattern(pattern), re2_replacement(value, pattern), options
        )


def _any_of(texts: Sequence[str], ignores_ascii_case: bool = False) -> str:
    """A pattern that matches each of the texts."""

    def spelled(character: str) -> str:
        if not character.isascii() or character.isdigit():
            return character
        if character.isalpha():
            return f"[{character}{character.swapcase()}]" if ignores_ascii_case else character
        return f"\\x{ord(character):02x}"

    return "|".join("".join(map(spelled, text)) for text in texts) if texts else r"[^\x00-\x{10ffff}]"


def _numbered(fields: Sequence[E]) -> E:
    return packed([f"field_{place}" for place in range(len(fields))], fields)
