"""Translates regular expressions and replacement strings from Polars' syntax to RE2's."""

from __future__ import annotations

import re

from thresher.errors import NotSupportedError

#: What Unicode calls white space.
WHITE_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)

#: The Unicode class for each escape, as written within brackets. RE2's own escapes match only ASCII.
_CLASSES = {
    r"\d": r"\p{Nd}",
    r"\D": r"\P{Nd}",
    r"\w": r"\pL\pM\p{Nd}\p{Nl}\p{Pc}",
    r"\W": r"\pC\pS\pZ\p{No}\p{Pd}\p{Pe}\p{Pf}\p{Pi}\p{Po}\p{Ps}",
    r"\s": r"\t-\r\x85\pZ",
    r"\S": r"\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\p{Cf}\p{Co}\pL\pM\pN\pP\pS",
}
_BRACKETS = r"\[\^?\]?(?:\\.|\[:\^?\w+:\]|[^\]\\])*\]"
_ESCAPE = r"\\Q.*?(?:\\E|$)|\\."


def unicode_pattern(pattern: str) -> str:
    r"""The pattern with `\d`, `\w`, `\s` and their negations widened to all of Unicode.

    A named group gets the form that RE2 knows.
    """

    def widen(token: re.Match[str]) -> str:
        text = token[0]
        if text == "(?<":
            return "(?P<"
        if text.startswith("["):
            return re.sub(r"\\.", lambda escape: _CLASSES.get(escape[0], escape[0]), text, flags=re.DOTALL)
        if text not in _CLASSES:
            return text
        return f"[{'^' if text.isupper() else ''}{_CLASSES[text.lower()]}]"

    return re.sub(rf"{_ESCAPE}|{_BRACKETS}|\(\?<(?=\w)", widen, pattern, flags=re.DOTALL)


def group_names(pattern: str) -> list[str | None]:
    """The name of each group, or None for one that has only a number."""
    openings = re.finditer(rf"{_ESCAPE}|{_BRACKETS}|(\((?:\?P?<(\w+)>|(?!\?)))", pattern, re.DOTALL)
    return [opening[2] for opening in openings if opening[1]]


def re2_replacement(value: str, pattern: str) -> str:
    """Translates a replacement string to RE2's syntax.

    `$1`, `$name` and `${name}` refer to a group, and are empty if there is no such group. `$$` is `$`.
    """
    names = [None, *group_names(pattern)]

    def refer(reference: re.Match[str]) -> str:
        name = reference[1] or reference[2]
        if name is None:
            return "$"
        number = int(name) if name.isdecimal() else names.index(name) if name in names else len(names)
        if 9 < number < len(names):
            raise NotSupportedError(f"Not supported: a group after the ninth in the replacement {value!r}")
        return f"\\{number}" if number < len(names) else ""

    return re.sub(r"\$(?:(\w+)|\{(\w+)\}|\$)", refer, value.replace("\\", "\\\\"), flags=re.ASCII)
