"""Every function of the reference, and casts, on a million varied rows with and without NULLs.

A function's query comes from its documented example, with columns in place of the arguments that take them.
"""

import re
import sys
from collections.abc import Callable, Iterator
from itertools import combinations, product
from pathlib import Path

import duckdb

import thresher
from benchmarks.engines.duckdb import connect
from benchmarks.model import DATA, Query, building, quoted, rounded
from benchmarks.workloads.shapes import MACROS

ROWS = 1_000_000
#: The values of each column. `n` differs from column to column.
COLUMNS = {
    "small": "(1 + draw(i, n, 12))::INTEGER",
    "whole": "(draw(i, n, 1000000) * 2 - 999999)::INTEGER",  # Never 0, which is no divisor.
    "big": "draw(i, n, 4000000000000)",
    "real": "uniform(i, n) * 2000 - 1000",
    "share": "uniform(i, n)",
    "money": "(uniform(i, n) * 2000)::DECIMAL(12, 2)",
    "flag": "draw(i, n, 3) = 0",
    "day": "moment(i, n)::DATE",
    "moment": "moment(i, n)",
    "instant": "moment(i, n)::TIMESTAMPTZ",
    "clock": "moment(i, n)::TIME",
    "span": "to_seconds(draw(i, n, 900000))",
    "uuid": "md5(i || '/' || n)::UUID",
    "words": "concat_ws(' ', word(i, n), word(i, n + 100), draw(i, n, 100000))",
    "document": """'{"a": [' || draw(i, n, 999) || ', 2], "b": "' || word(i, n) || '"}'""",
    "written_moment": "moment(i, n)::VARCHAR",
    "written_day": "moment(i, n)::DATE::VARCHAR",
    "written_whole": "draw(i, n, 2000000)::VARCHAR",
    "written_real": "round(uniform(i, n) * 2000, 3)::VARCHAR",
    "bytes": "encode(word(i, n) || draw(i, n, 100000))",
    "numbers": "[draw(i, n, 90), draw(i, n + 100, 90), draw(i, n + 200, 90)][:1 + draw(i, n, 3)]::INT[]",
    "triple": "[uniform(i, n), uniform(i, n + 100), uniform(i, n + 200)]",
    "tags": "[tag(i, n), tag(i, n + 100), tag(i, n + 200)][:1 + draw(i, n, 3)]",
    "record": "{'a': draw(i, n, 1000)::INTEGER, 'b': tag(i, n)}",
    "pairs": "MAP {'a': draw(i, n, 1000)::INTEGER, tag(i, n): 1}",
}
#: The columns to try for an argument, by the end or the start of its type in the example.
CANDIDATES = {
    "INTEGER[]": ["numbers", "triple"],
    "VARCHAR[]": ["tags"],
    "[]": ["triple"],
    "INTEGER": ["whole", "small"],
    "BIGINT": ["big"],
    "DECIMAL": ["real", "share", "money"],
    "DOUBLE": ["real", "share"],
    "BOOLEAN": ["flag"],
    "DATE": ["day"],
    "TIMESTAMP WITH": ["instant"],
    "TIMESTAMP": ["moment"],
    "TIME": ["clock"],
    "INTERVAL": ["span"],
    "UUID": ["uuid"],
    "VARCHAR": ["words", "document", "written_moment", "written_day"],
    "BLOB": ["bytes"],
    "STRUCT": ["record"],
    "MAP": ["pairs"],
}
#: Arguments with these names stay constants, as they are in most queries.
CONSTANT_PARAMETERS = re.compile(
    r"pattern|format| path|part|unit|zone|separator|count|length|digits|width|\bn\b|places"
)
#: Calls of the functions whose examples take values that no column has, or give no call by the rules above.
OWN_CALLS = {
    "strptime": "strptime(written_moment_1, '%Y-%m-%d %H:%M:%S')",
    "try_strptime": "try_strptime(written_day_1, '%Y-%m-%d')",
    "json_value": "json_value(document_1, '$.a[0]')",
    "json_group_object": "json_group_object(id, real_1)",
    "string_agg": "string_agg(words_1, '-' ORDER BY id)",
    "overlay": "overlay(words_1 PLACING words_2 FROM 3 FOR 2)",
    "formatreadabledecimalsize": "formatreadabledecimalsize(big_1)",
    "unhex": "unhex(written_whole_1)",
    "unbin": "unbin(bin(big_1))",
    "from_base64": "from_base64(to_base64(bytes_1))",
    "flatten": "flatten([numbers_1, numbers_2])",
    "map": "map(['a', 'b'], [whole_1, whole_2])",
    "map_from_entries": "map_from_entries([('a', whole_1), ('b', whole_2)])",
    "struct_pack": "struct_pack(a := whole_1, b := words_2)",
    "struct_insert": "struct_insert(record_1, c := whole_2)",
    "struct_concat": "struct_concat(record_1, {'c': whole_2})",
    "union_value": "union_value(n := coalesce(whole_1, 0))",
    "union_extract": "union_extract(whole_1::UNION(n INTEGER, s VARCHAR), 'n')",
    "union_tag": "union_tag(coalesce(whole_1, 0)::UNION(n INTEGER, s VARCHAR))",
    "enum_code": "enum_code(flag_1::VARCHAR::ENUM('false', 'true'))",
    "uuid_extract_timestamp": "uuid_extract_timestamp(uuidv7())",
    "random": "random()",
    "uuid": "uuid()",
    "uuidv7": "uuidv7()",
}
CASTS = [
    *product(["whole", "big", "real", "money", "flag", "day", "moment", "span", "uuid"], ["VARCHAR"]),
    *product(["numbers", "record", "pairs", "bytes"], ["VARCHAR"]),
    *product(["whole", "real", "money", "written_whole"], ["BIGINT", "FLOAT", "DECIMAL(18, 3)"]),
    *product(["moment", "written_moment", "written_day"], ["DATE", "TIMESTAMP_NS"]),
    ("written_real", "DOUBLE"),
    ("moment", "TIME"),
    ("document", "JSON"),
    ("numbers", "DOUBLE[]"),
]
#: The answers of these are estimates, or depend on order or on chance, so only their count is compared.
UNREPEATABLE = re.compile(
    r"approx|reservoir|random|uuid|hash|any_value|arbitrary|first|last|list$|_agg$|arg_|mode|group_|product|kahan|fsum|distinct|intersect"
    r"|^ago$|^alias$"
)


def table(name: str) -> Path:
    """Each column comes twice, so that a call's arguments differ. In "nullable" a tenth of each is NULL."""
    folder = DATA / "functions"
    if not folder.exists():
        print(f"Generating {folder}", file=sys.stderr)
        with building(folder) as partial:
            for kind, condition in [("dense", "true"), ("nullable", "draw(i, n + 500, 10) > 0")]:
                items = [
                    re.sub(r"\bn\b", str(n), f"CASE WHEN {condition} THEN {value} END")
                    + f" AS {column}_{copy}"
                    for n, ((column, value), copy) in enumerate(product(COLUMNS.items(), (1, 2)))
                ]
                rows = f"SELECT i AS id, draw(i, 0, 1000) AS part, {', '.join(items)} FROM range({ROWS}) t(i)"
                connect().execute(MACROS).execute(f"COPY ({rows}) TO {quoted(partial / f'{kind}.parquet')}")
    return folder / f"{name}.parquet"


def arguments_of(example: str, name: str) -> list[str] | None:
    """The arguments of the example's first call of the function."""
    call = re.search(rf"\b{re.escape(name)}\(", example)
    arguments, depth = [""], 0
    for token in re.findall(r"'[^']*'|.", example[call.end() :]) if call else []:
        depth += (token in "([{") - (token in ")]}")
        if depth < 0:
            return [argument.strip() for argument in arguments if argument]
        if token == "," and depth == 0:
            arguments.append("")
        else:
            arguments[-1] += token
    return None


def columns_for(argument: str, parameter: str, ours: thresher.Connection) -> list[str]:
    if re.search("start|stop", parameter):
        return ["small"]
    try:
        [sql_type] = ours.sql(f"SELECT {argument}").types
    except thresher.ProgrammingError:
        # The examples of aggregates and window functions name columns. A colon marks a lambda or a name.
        return [] if ":" in argument else ["real", "whole", "flag", "words"]
    return next(
        (names for key, names in CANDIDATES.items() if sql_type.endswith(key) or sql_type.startswith(key)), []
    )


def calls(name: str, arguments: list[str], options: list[list[str]]) -> Iterator[str]:
    """The calls with two columns among the arguments, and then those with one, or else none."""
    places = [place for place, columns in enumerate(options) if columns]
    for chosen in [*combinations(places, 2), *combinations(places, 1)] or [()]:
        for columns in product(*(options[place] for place in chosen)):
            varied = {
                place: f"{column}_{copy + 1}"
                for copy, (place, column) in enumerate(zip(chosen, columns, strict=True))
            }
            values = [varied.get(place, argument) for place, argument in enumerate(arguments)]
            is_infix = len(values) == 2 and not name[0].isalpha()
            yield f"({values[0]} {name} {values[1]})" if is_infix else f"{name}({', '.join(values)})"


def statement(section: str, name: str, call: str) -> str:
    if section == "Aggregates":
        rows = f"SELECT {call} AS v FROM t GROUP BY part"
    elif section.startswith("Window"):
        rows = f"SELECT {call} OVER (PARTITION BY part ORDER BY id) AS v FROM t"
    else:
        rows = f"SELECT {call} AS v FROM t"
    # An engine could count the values without computing them, but not find the greatest.
    greatest = "max(v) IS NULL" if UNREPEATABLE.search(name) else "max(v)::VARCHAR"
    # These take any row of a group, which may be a NULL.
    counted = "*" if name in ("first", "last") else "v"
    return f"SELECT count({counted}), {greatest} FROM ({rows})"


def statements(is_wanted: Callable[[str], bool]) -> dict[str, str]:
    """The first statement for each function that both engines can run on some of the rows."""
    ours, peer = thresher.connect(), connect()
    for setup in (ours.execute, peer.execute):
        setup(f"CREATE TABLE t AS FROM {quoted(table('nullable'))} LIMIT 5000")

    def runs(sql: str) -> bool:
        try:
            return bool(ours.execute(sql).fetchall()[0][0] and peer.execute(sql).fetchall())
        except (thresher.Error, duckdb.Error):
            return False

    found, left_out = {}, []
    listing = "SELECT section, name, parameters, example FROM thresher_functions()"
    for section, name, parameters, example in ours.execute(listing).fetchall():
        if not is_wanted(name):
            continue
        arguments = (
            (arguments_of(example, name) or []) if name[0].isalpha() else ["1"] * len(parameters.split(","))
        )
        names = (parameters.split(",") + [""] * len(arguments))[: len(arguments)]
        possible = [
            columns_for(argument, each, ours) for argument, each in zip(arguments, names, strict=True)
        ]
        usual = [
            [] if CONSTANT_PARAMETERS.search(each) else own for each, own in zip(names, possible, strict=True)
        ]
        options = usual if any(usual) else possible
        reads_rows = any(options) or section.startswith("Window") or name in OWN_CALLS
        tried = [OWN_CALLS[name]] if name in OWN_CALLS else calls(name, arguments, options)
        candidates = (statement(section, name, call) for call in tried)
        if reads_rows and (sql := next(filter(runs, candidates), None)):
            found[name] = sql
        else:
            left_out.append(name)
    for column, sql_type in CASTS:
        if is_wanted(name := f"cast-{column}-{re.sub('[^a-z]', '', sql_type.lower().replace('[]', 's'))}"):
            found[name] = statement("Casts", "", f"{column}_1::{sql_type}")
    if left_out:
        print(f"No call on columns runs in both engines for: {', '.join(left_out)}\n")
    return found


def queries(is_wanted: Callable[[str], bool]) -> list[Query]:
    found = statements(is_wanted)
    return [
        Query(f"{name}-{kind}", sql, {"t": table(kind)}, is_loaded=True, digest=rounded)
        for kind in ("dense", "nullable")
        for name, sql in found.items()
    ]
