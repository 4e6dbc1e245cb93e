"""Programs that mean the same to Thresher and to Polars, and generated data for them.

In a case, `m` is either package, `a` and `b` are its frames, and a column's name is `col` of it. Where
docs/migration.md lists a difference, a case asks both for the same, as with `nulls_last=True`.
"""

import random
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pyarrow as pa

NAN, INFINITY = float("nan"), float("inf")
LEVELS = ["low", "mid", "high"]
#: When clocks changed in Chicago, by half an hour on Lord Howe Island, and at midnight in São Paulo.
CHANGES = [
    datetime(2021, 3, 14, 8),
    datetime(2021, 11, 7, 7),
    datetime(2021, 4, 3, 15),
    datetime(2021, 10, 2, 15, 30),
    datetime(2017, 10, 15, 3),
    datetime(2018, 2, 18, 2),
]
WORDS = [
    "",
    "a",
    "Oat 12",
    "  ry.e ",
    "日本語a1b22",
    "\u00a0é٣_\u2003",
    "Straße ﬁn",
    "ΟΔΟΣ Σ İ",
    "e\u0301a,b,,c",
    "$1\n",
]


def generate(seed, rows):
    rng = random.Random(seed)

    def column(make, kind):
        return pa.array([None if rng.random() < 0.2 else make() for _ in range(rows)], kind)

    def among(*choices):
        return lambda: rng.choice(choices)

    def lists(make):
        return lambda: [None if rng.random() < 0.25 else make() for _ in range(rng.choice([0, 1, 2, 5]))]

    def near_a_change():
        return rng.choice(CHANGES) + timedelta(rng.choice([-1, 0, 0, 1]), minutes=20 * rng.randint(-5, 5))

    def moment():
        return datetime(1970, 1, 1) + timedelta(microseconds=rng.randint(-(10**15), 2 * 10**15))

    small = among(*range(-4, 5))
    floats = among(NAN, NAN, INFINITY, -INFINITY, 0.0, 2.25, -7.75, 0.3, 1234.56)
    levels = column(among(0, 1, 2), pa.int8())
    return pa.table(
        {
            "id": rng.sample(range(10 * rows), rows),
            "k": column(among(*range(8)), pa.int64()),
            "n": column(small, pa.int64()),
            "i": column(small, pa.int32()),
            "big": column(among(2**53 + 1, -(2**60) - 1, 3), pa.int64()),
            "f": column(floats, pa.float64()),
            "g": column(floats, pa.float32()),
            "x": column(lambda: rng.uniform(-50, 50), pa.float64()),
            "price": column(lambda: Decimal(rng.randint(-999, 999)) / 100, pa.decimal128(9, 2)),
            "yes": column(among(True, False), pa.bool_()),
            "s": column(among(*WORDS), pa.string()),
            "digits": column(
                among("1", "+2", "-30", " 4", "5.5", "1e2", "1_0", "0x1", "", "nan"), pa.string()
            ),
            "e": pa.DictionaryArray.from_arrays(levels, LEVELS, ordered=True),
            "d": column(lambda: moment().date(), pa.date32()),
            "t": column(moment, pa.timestamp("us")),
            "ns": column(lambda: rng.randint(-(10**18), 10**18), pa.timestamp("ns")),
            "z": column(near_a_change, pa.timestamp("us", "America/Chicago")),
            "howe": column(near_a_change, pa.timestamp("ns", "Australia/Lord_Howe")),
            "paulo": column(near_a_change, pa.timestamp("us", "America/Sao_Paulo")),
            "utc": column(near_a_change, pa.timestamp("us", "UTC")),
            "clock": column(lambda: moment().time(), pa.time64("us")),
            "span": column(lambda: moment() - moment(), pa.duration("us")),
            "l": column(lists(small), pa.list_(pa.int64())),
            "lf": column(lists(floats), pa.list_(pa.float64())),
            "ls": column(lists(among(*WORDS)), pa.list_(pa.string())),
            "lz": column(lists(near_a_change), pa.list_(pa.timestamp("us", "America/Chicago"))),
            "p": column(
                lambda: {"u": small(), "v": rng.choice([None, "w"])},
                pa.struct({"u": pa.int64(), "v": pa.string()}),
            ),
        }
    )


CONSTANTS = {
    "date": date,
    "datetime": datetime,
    "time": time,
    "timedelta": timedelta,
    "UTC": UTC,
    "ZoneInfo": ZoneInfo,
    "nan": NAN,
}


def cases(text, **choices):
    """Those between semicolons and line ends. One with `{name}` is repeated for each word of that choice.

    A line that is indented further goes on with the one before it.
    """
    text = text.replace("\n" + 8 * " ", "")
    found = [case.strip() for line in text.splitlines() for case in line.split(";") if case.strip()]
    for name, words in choices.items():
        found = [case.replace(f"{{{name}}}", word) for case in found for word in words.split()]
    return list(dict.fromkeys(found))


NUMBERS = cases(
    """
    n {op} i; n {op} 3; -7 {op} n; f {op} x; x {op} f; f {op} n; n {op} 2.5; x {op} 0; g {op} 2; n + yes
    yes + yes; yes * x; big + 1; big // 7; big % 7; price + price; price * n; n ** 21; 3 ** k; f ** 2; x ** n
    n ** 0.5; n.pow(2); -n; -f; abs(n); f.abs(); n & i; n & k & 7; n | i; n ^ 1; ~n; yes & (n > 0)
    yes | (n > 0); ~yes; yes ^ (n > 0); n {is} i; f {is} x; f {is} nan; 0 {is} n; s {is} "a"; d {is} t
    t {is} date(2000, 1, 1); n.eq_missing(None); f.ne_missing(nan); n.is_null(); f.is_not_null(); f.is_nan()
    n.fill_null(k); n.fill_null(0.5); f.fill_nan(0.5); f.fill_nan(None); n.is_in([1, None]); n.is_in([None])
    n.is_in([]); f.is_in([nan, 0.0]); n.is_in(l); s.is_in(["a", ""]); n.is_between(0, 3)
    n.is_between(i, k, "{closed}"); f.is_between(0, nan); n.clip(0, 2); n.clip(2, 0); n.clip(i, k)
    n.clip(upper_bound=1); f.clip(-1.5, 2.5); x.clip(f); f.floor(); f.ceil(); big.floor(); big.ceil()
    big.round(); price.floor(); x.round(2); x.round(); f.sqrt(); n.exp(); f.log(); k.log(2); n.cast(m.String)
    big.cast(m.Float64); yes.cast(int); n.cast(m.Boolean); n.cast(m.UInt8, strict=False)
    digits.cast(m.Int64, strict=False); digits.cast(m.Float64, strict=False); t.cast(m.Datetime)
    d.cast(m.Datetime); m.when(n > 0).then(k).when(n < 0).then(m.lit(9)).otherwise(-k); m.when(yes).then(n)
    m.when(n=1).then(f).otherwise(n); m.coalesce("n", "k"); m.coalesce(m.col("n", "k"), 0)
    m.struct("n", w=k + 1); m.struct(m.col("n", "s")); m.col("n", "k") + 1; (n + 1).alias("other")
    m.col("n", "k").name.prefix("_"); n.name.suffix("_"); p.struct.field("v"); p.struct["u"]
    p.struct.with_fields(u=n, w=1)
    """,
    op="+ - * / // %",
    closed="both left right none",
    **{"is": "== != < <= > >="},
)

TEXT = cases(
    r"""
    s + s; "x" + s; m.concat_str("s", "n", separator="-")
    m.concat_str("s", "n", separator="-", ignore_nulls=True); m.concat_str("s")
    m.concat_str(m.col("s", "digits")); s.str.len_chars(); s.str.len_bytes(); s.str.to_uppercase()
    s.str.to_lowercase(); s.str.reverse(); s.str.contains("at"); s.str.contains(".", literal=True)
    s.str.contains(r"{pattern}"); s.str.extract_all(r"{pattern}"); s.str.replace_all(r"{pattern}", "<$0>")
    s.str.starts_with("O"); s.str.ends_with(digits); s.str.slice({from}); s.str.slice({from}, {count})
    s.str.head({from}); s.str.tail({from}); s.str.head(n); s.str.strip_chars(); s.str.strip_chars_start()
    s.str.strip_chars_end("2 "); s.str.strip_chars(""); s.str.pad_start(7, "*"); s.str.pad_end(3)
    s.str.replace(r"(\d)", "<${1}|$1x|$2|$$|$>"); s.str.replace(r"(?P<first>\w)(\w)", "$2${first}")
    s.str.replace_all(r"\d", "\\"); s.str.replace_all("", "-"); s.str.replace_all(".", "$1", literal=True)
    s.str.extract(r"(\d+)"); s.str.extract("(x)?a"); s.str.extract("a.", 0); s.str.split(","); s.str.split("")
    s.str.split(digits); e > "mid"; "mid" >= e; e < e.shift(); e == "mid"; e == "none"
    e.is_between(m.lit("low"), m.lit("mid")); e.is_in(["high"]); e.fill_null("mid")
    e.shift(fill_value="high"); m.when(yes).then(e).otherwise(m.lit("low")); e + "!"
    """,
    pattern=r"\d$ \w+ \W \s \S+ [^\W\d] [\s,]+ \\w (?i)o",
    count="0 1 3",
    **{"from": "-9 -3 0 2 40"},
)

TIMES = cases(
    """
    m.struct("z", "howe").struct.with_fields(w=paulo); m.struct("z", "howe").implode().list.first()
    {any}.dt.{day_part}(); {moment}.dt.{time_part}(); clock.dt.hour(); {any}.dt.month_end()
    {any}.dt.truncate("{every}"); {any}.dt.offset_by("{by}"); t.dt.truncate(timedelta(days=7))
    {moment}.dt.truncate("5h"); t.dt.truncate("1d12h"); {us} + timedelta(days=1)
    {us} - timedelta(hours=36, microseconds=1); span + {us}; {any} - {any}.shift(); {any}.diff(); d - t
    clock.diff(); t - datetime(2000, 1, 1); date(2000, 1, 1) - d; span + span; span - timedelta(1); -span
    abs(span); span * n; 1.5 * span; span / n; span / 2.5; span / span.shift(); span > timedelta(0)
    span.fill_null(timedelta(1)); span.dt.total_seconds(); span.dt.total_days(); z.diff().dt.total_seconds()
    ns.diff().dt.total_seconds(); utc > datetime(2021, 6, 1, tzinfo=UTC)
    m.lit(datetime(2024, 3, 1, tzinfo=ZoneInfo("Asia/Tokyo"))).dt.day(); z.shift().dt.hour(); z.forward_fill()
    z.fill_null(z.max()); m.when(yes).then(z).otherwise(z + timedelta(1)); z.shift(fill_value=z.min())
    z.cum_max(); {moment}.dt.strftime("%F|%T|%D|%e|%j|%a %b|%I %p|%c|%f|%.f|%.3f|%6f")
    z.dt.strftime("%R%z|%:z"); d.dt.strftime("%d/%m/%y"); d.dt.strftime("%d.%m.%y").str.to_date("%d.%m.%y")
    d.cast(m.String).str.to_date(); t.dt.strftime("%FT%T%.f").str.to_datetime()
    t.dt.strftime("%F %T%.f").str.to_datetime("%F %T%.f"); z.dt.strftime("%F %T%z").str.to_datetime("%F %T%z")
    z.dt.strftime("%FT%T%:z").str.to_datetime("%FT%T%:z").dt.hour()
    s.str.to_datetime("%Y-%m-%d", strict=False)
    """,
    any="d {moment}",
    moment="t ns z howe paulo utc",
    us="d t z",
    day_part="year quarter month week day weekday ordinal_day date",
    time_part="hour minute second time",
    every="15m 1h 1d 2d 1w 2w 1mo 5mo 1q 3y",
    by="1d -1d 24h -1h 1w 1mo -1y2d",
)

LISTS = cases(
    """
    {list}.list.len(); {list}.list.min(); {list}.list.max(); {list}.list.first(); {list}.list.last()
    {list}.list.reverse(); l.list.sum().fill_null(0); lf.list.sum().fill_null(0); l.list.mean()
    lf.list.mean(); l.list.contains(1); l.list.contains(n); lf.list.contains(nan); l.list.slice({from})
    l.list.slice({from}, {count}); lz.list.slice(1); {list}.list.sort(nulls_last=True)
    l.list.sort(descending=True, nulls_last=True); l.list.sort(nulls_last=False)
    {list}.list.unique().list.sort(nulls_last=True); l.list.concat(l.shift()); l.list.concat([0])
    ls.list.join("_"); l.list.concat([7, 8]).list.get({index}); l.list.eval(m.element() * 2)
    lz.list.eval(m.element().dt.hour()); l.list.filter(m.element() > 0)
    lz.list.filter(m.element().is_not_null())
    """,
    list="l lf ls lz",
    index="0 1 -2 n.abs().clip(0,1)",
    count="0 1 3",
    **{"from": "-9 -3 0 2 40"},
)

SEQUENCES = cases(
    """
    {c}.rank("{ties}"); n.rank(descending=True); {c}.shift(); n.shift(-2, fill_value=0)
    n.shift(fill_value=0.5); n.shift(0); n.diff(); f.diff(-2); {c}.forward_fill(); {c}.cum_count()
    {number}.cum_sum(); yes.cum_sum(); {number}.cum_min(); {number}.cum_max(); span.cum_sum()
    {number}.rolling_{of}(3); {number}.rolling_{of}(3, min_samples=1); x - x.mean()
    n.cum_sum().over("k", "yes"); n.shift().over("k", order_by="id"); f.max().over("k"); id.first().over(e)
    n.cum_max().over("k", order_by="id", descending=True); x.cum_sum().over("yes", order_by=id % 3)
    (x / x.abs().max()).over("k"); f.rank("min").over("k")
    """,
    c="n f s e z",
    number="n f",
    ties="average min max dense ordinal",
    of="sum mean min max",
)

VALUE_METHODS = cases(
    """
    m.col("d", "t", "ns", "z", "span").cast(m.Int64); id.cast(m.Date); id.cast(m.Datetime)
    id.cast(m.Duration("ms"))
    n.{operator}(k + 1); yes.and_(n > 0, k > 1); yes.or_(n > 0); yes.xor(n > 0); yes.not_(); n.neg()
    f.{test}()
    f.is_close(g); x.is_close(n, abs_tol=20, rel_tol=0.1); f.is_close(f, nans_equal=True); n.sign(); f.sign()
    (n / 2).round(0, "half_to_even"); x.round_sig_figs(3); f.round_sig_figs(1); (x / 40).{function}()
    (x / 1e15).log1p(); f.log1p(); m.arctan2("x", "n"); n.pipe(lambda value, more: value + more, 2)
    n.replace(1, 100); n.replace([1, None], [None, 7]); s.replace({"a": "b", "": None}); n.replace([1, 2], 0)
    n.replace_strict({1: "one", 2: "two"}, default="many"); yes.replace_strict([True, False], [5, 6])
    n.replace_strict(1, 2, default=k, return_dtype=m.Float64); x.cut([10, -2.5])
    f.cut([0.3], left_closed=True)
    n.cut([0], labels=["low", "high"]); s.repeat_by(k); n.repeat_by(2); m.lit(1, m.Float64)
    s.map_elements(len, return_dtype=m.Int64); n.map_elements(repr, m.String, skip_nulls=False)
    l.map_elements(lambda items: len(items), m.Int64); l.cast(m.List(m.Float64)); n.cast(m.Decimal(9, 2))
    p.cast(m.Struct({"u": m.String, "v": m.String}))
    p.cast(m.Struct([m.Field("u", float), m.Field("v", str)]))
    e.cast(m.String).cast(m.Enum(["high", "mid", "low"])); {moment}.cast(m.Datetime("{unit}"))
    {moment}.cast(m.Datetime("us", "Asia/Tokyo")); id.cast(m.Datetime("{unit}")); t.cast(m.Date)
    """,
    operator="add sub mul truediv floordiv mod eq ne lt le gt ge",
    test="is_not_nan is_finite is_infinite",
    function="log10 cbrt sin cos tan cot arcsin arccos arctan sinh cosh tanh "
    "arcsinh arccosh arctanh degrees radians",
    moment="t z",
    unit="ms us ns",
)

ACROSS = cases(
    """
    m.{total}_horizontal("n", "k", "i"); m.{total}_horizontal(m.col("f", "x")); m.sum_horizontal("yes", "n")
    m.sum_horizontal("n", "k", ignore_nulls=False); m.mean_horizontal("n", "x", ignore_nulls=False)
    m.max_horizontal("z", z.shift()); m.min_horizontal("s", "digits")
    m.{truth}_horizontal(m.col("n", "k") > 0)
    m.fold(m.lit(1), lambda total, each: total * 2 + each, m.col("n", "k")); m.concat_list("n", "k", "l")
    m.reduce(lambda total, each: total - each, ["n", "k"]); m.format("{} of {}!", "n", s); m.row_index()
    m.int_ranges("n", "k"); m.int_ranges(k); m.int_ranges(5, "n", -2); m.int_range(m.len()).alias("place")
    m.int_range(m.len()).over("k").alias("place"); m.date(2000 + k, k + 1, 28); m.time(k, 5, 6, id)
    m.datetime(2000, k + 1, 1, microsecond="id"); m.datetime(2021, k + 1, 9, time_zone="America/Chicago")
    m.duration(days="n", hours=k, milliseconds=5); m.from_epoch("id", "{unit}")
    m.from_epoch(x.round(2), "s").dt.round("1ms")
    m.date_ranges("d", d.dt.offset_by("100d"), "{every}", closed="{closed}")
    m.datetime_ranges("t", t.dt.offset_by("3d"), "20h"); m.datetime_ranges("z", z.dt.offset_by("3d"))
    m.col("^[a-k]$"); m.col(m.Int64, m.String); m.col(m.Datetime); m.col(m.Date); m.col(m.List(m.Int64))
    m.all().exclude(m.Int64, m.Float64); m.exclude("^.$"); m.nth(1, -1); m.first(); m.last()
    m.col("n", "k").name.map(str.upper); m.col("n", "k").name.to_uppercase()
    n.alias("Big").name.to_lowercase()
    m.col("big", "digits").name.strip_prefix("b"); m.col("big", "digits").name.strip_suffix("ts")
    m.col("big", "digits").name.replace("(i)g", "<$1>"); n.name.replace("n", "$1", literal=True)
    (1 + n).alias("other").name.keep(); p.name.prefix_fields("_"); p.name.suffix_fields("_")
    p.name.map_fields(str.upper); p.struct.unnest(); p.struct.field("u", "v").name.suffix("_"); p.struct[1]
    p.struct.field("^u.*$"); p.struct.rename_fields(["a", "b"]); p.struct.drop(["u"]); p.struct.json_encode()
    p.struct.with_fields(m.field("u") * 2, w=m.field("v")); cs.{kind}(); cs.by_dtype(m.Int32, m.Date)
    cs.by_name("s", "n"); cs.by_name("n", "none", require_all=False); cs.by_index(2, -1)
    cs.by_index(range(3))
    cs.starts_with("l", "y"); cs.ends_with("s"); cs.contains("ig"); cs.matches("^.[sz]")
    cs.exclude(cs.numeric(), "s")
    cs.numeric() - cs.float(); cs.string() | cs.first(); cs.temporal() & ~cs.contains("o")
    cs.empty() | cs.last()
    cs.integer() ^ cs.contains("i"); cs.integer().as_expr() | 1; cs.float() - 1
    cs.alpha() | cs.digit() | cs.binary() | cs.map()
    """,
    total="sum mean min max",
    truth="all any",
    unit="d s ms us ns",
    every="1mo 1w",
    closed="both none",
    kind="all numeric integer signed_integer float decimal boolean string enum temporal date time datetime"
    " duration list struct nested alphanumeric unsigned_integer()|cs.first",
)

TEXT_PARSING = cases(
    r"""
    s.str.to_titlecase(); s.str.escape_regex().str.replace_all(r"\\\s", " ").str.len_chars().clip(0, 9)
    s.str.contains_any([".", "oat"]); s.str.contains_any(["oat", "É"], ascii_case_insensitive=True)
    s.str.count_matches(r"\d"); s.str.count_matches(".", literal=True); s.str.find(r"\d+")
    s.str.find(".", literal=True)
    s.str.strip_prefix("O"); s.str.strip_suffix("22"); s.str.strip_prefix(s.str.head(1)); digits.str.zfill(4)
    s.str.replace_many({"a": "b", "b": "a", ".": "!"})
    s.str.replace_many(["o", "12"], ["_"], ascii_case_insensitive=True)
    s.str.extract_groups(r"(?<word>\pL+) ?(\d)?"); s.str.split(r"\d", literal=False)
    s.str.split_exact(",", 2)
    s.str.slice(n); s.str.slice(n, k); s.str.slice(-2, k); s.str.replace("a", "b", n=1)
    s.str.splitn(",", 2); s.str.encode("{code}"); s.str.encode("{code}").str.decode("{code}")
    s.str.decode("hex", strict=False); digits.str.to_integer(strict=False)
    digits.str.to_integer(base=16, strict=False)
    k.cast(m.String).str.to_integer(base=2, strict=False); price.cast(m.String).str.to_decimal(scale=3)
    p.struct.json_encode().str.json_path_match("$.v"); s.str.json_path_match("$.v")
    p.struct.json_encode().str.json_decode(m.Struct({"u": m.Int64, "none": m.String}))
    t.dt.strftime("%T").str.to_time(); t.dt.strftime("%H.%M").str.to_time("%H.%M")
    d.dt.strftime("%e %B %Y").str.strptime(m.Date, "%e %B %Y")
    t.dt.strftime("%F %R").str.strptime(m.Datetime("ms"), "%F %R")
    t.dt.strftime("%F 12:%M").str.to_datetime("%F %R", time_zone="Asia/Tokyo")
    z.dt.strftime("%+").str.to_datetime("%+", time_zone="Asia/Tokyo")
    z.dt.strftime("%s").str.to_datetime("%s")
    t.dt.strftime("%F %l:%M%P").str.to_datetime("%F %l:%M%P")
    """,
    code="hex base64",
)

ZONES_AND_UNITS = cases(
    """
    {any}.dt.{day_part}(); {moment}.dt.{time_part}(); clock.dt.microsecond(); t.dt.second(fractional=True)
    {any}.dt.epoch("{unit}"); t.dt.epoch("d"); z.dt.timestamp("ms"); span.dt.total_{length}()
    span.dt.total_hours(fractional=True); ns.diff().dt.total_nanoseconds(); {any}.dt.round("{every}")
    {any}.dt.to_string(); d.dt.to_string("%j"); {us}.dt.replace(year=2000 + k, day=2)
    t.dt.replace(hour="k", microsecond=5)
    t.dt.combine(time(12, 30)); utc.dt.combine(time(12, 30))
    l.list.head(0).list.concat([1, 2]).cast(m.Array(m.Float64, 2), strict=False).is_null()
    d.dt.combine(clock); {moment}.dt.convert_time_zone("Asia/Kathmandu")
    z.dt.convert_time_zone("Europe/Oslo").dt.hour(); z.dt.replace_time_zone(None)
    ns.dt.replace_time_zone("UTC")
    utc.dt.offset_by("-6h").dt.replace_time_zone("America/Chicago", ambiguous="{twice}", non_existent="null")
    z.dt.strftime("%C|%g|%v|%k|%l|%P|%r|%::z|%+|%s|%t|%n|%q|%_d|%_m|%_H|%0e|%-e|%-k")
    """,
    any="{us} ns howe",
    moment="t z ns",
    us="d t z",
    day_part="millennium century iso_year days_in_month is_leap_year month_start",
    time_part="millisecond microsecond nanosecond",
    unit="ns us ms s",
    length="hours minutes milliseconds microseconds",
    every="1d 1mo",
    twice="earliest latest null",
)

LIST_MEASURES = cases(
    """
    l.list.{measure}(); l.list.eval(m.element() > 0).list.{truth}(); ls.list.count_matches("a")
    l.list.count_matches(None)
    {list}.list.unique(maintain_order=True); l.list.gather([0, -1, 3], null_on_oob=True)
    l.list.gather(l, null_on_oob=True)
    l.list.gather_every(2, 1); {list}.list.head(2); l.list.tail(2); {list}.list.drop_nulls()
    l.list.shift({by})
    l.list.diff({by}); l.list.set_{set}(l.shift()).list.sort(nulls_last=True)
    l.list.set_intersection([1, 2]).list.len()
    ls.list.join("_", ignore_nulls=False); l.list.to_struct(["a", "b"]); l.list.explode(); lz.explode()
    l.explode() * 2
    l.explode(empty_as_null=True, keep_nulls=False); l.list.eval(m.element().filter(m.element() > 0) * 2)
    l.list.eval(m.element() - m.element().mean()); l.list.eval(m.element().count())
    l.list.agg(m.element().len())
    l.list.agg(m.element().filter(m.element() > 0).min()); l.list.filter(m.element() < m.element().max())
    l.list.eval(m.element().drop_nulls())
    """,
    measure="median std var n_unique arg_min arg_max",
    truth="any all",
    list="l lz",
    by="1 -2",
    set="union intersection difference symmetric_difference",
)

FILLS_AND_FRAMES = cases(
    """
    id.rolling_sum(3, [1.0, 0.5, 2.0]); id.rolling_mean(3, [0.2, 0.3, 1.5], center=True)
    x.pct_change(); n.pct_change(2); {c}.backward_fill(); n.backward_fill(1); n.forward_fill(1)
    n.fill_null(strategy="{fill}")
    x.fill_null(strategy="mean"); n.fill_null(strategy="backward", limit=1); n.interpolate()
    x.interpolate("nearest")
    x.interpolate().over("k"); x.interpolate_by("id"); n.cum_{running}(reverse=True); (x / 20).cum_prod()
    m.cum_sum("n"); m.cum_count("n")
    {c}.{repeat}(); n.is_duplicated().over("yes"); yes.rle_id(); x.rolling_{of}(4, min_samples=2, center=True)
    x.rolling_{of}(3).over("yes"); x.rolling_std(4, ddof=0, min_samples=2)
    x.rolling_quantile(0.3, "{between}", 5, min_samples=1)
    x.rolling_{of}_by("id", "50i"); x.rolling_sum_by("id", "30i", closed="{closed}", min_samples=1)
    x.rolling_quantile_by("id", "90i", quantile=0.3, interpolation="linear"); x.ewm_{moment}({weights})
    x.ewm_{moment}(com=2, adjust={flag}, ignore_nulls=True, min_samples=3)
    x.ewm_{moment}(alpha=0.3, adjust=False)
    n.ewm_var(span=5, bias=True); x.ewm_mean(span=3).over("yes"); f.ewm_mean(alpha=0.5).is_finite()
    n.sort(nulls_last=True).over("k"); id.sort_by("x", nulls_last=True).first().over("k")
    n.reverse().over("k")
    n.head(2).over("k", mapping_strategy="join"); id.sort().head(2).over("k", mapping_strategy="explode")
    n.cum_sum().over("k", order_by="x", nulls_last=True)
    """,
    c="n f s",
    fill="forward backward min max zero one",
    running="sum min max count",
    repeat="is_duplicated is_unique is_first_distinct is_last_distinct",
    of="sum mean min max median std var",
    between="linear lower higher midpoint nearest",
    closed="left both none",
    moment="mean var std",
    weights="half_life=2.5 span=4",
    flag="True False",
)

#: Each gives other rows than the frame's, so it is computed for groups too.
SELECTIONS = cases(
    """
    n.filter(yes); n.filter(k > 1, yes=True) * 2; n.filter(n > 0).cum_sum().cast(int)
    digits.filter(digits == "1").cast(int)
    n.drop_nulls().diff(); f.drop_nans(); {c}.unique(maintain_order=True); n.unique_counts()
    {c}.sort(nulls_last=True)
    n.sort(descending=True, nulls_last=False)
    id.sort_by("k", -x, descending=[True, False], nulls_last=True, maintain_order=True)
    n.reverse(); n.reverse().cum_sum().cast(int); n.sort(nulls_last=True) + k; n.head(3); n.limit(2)
    n.tail(3); n.slice({from}); n.slice({from}, 2)
    n.drop_nulls().sort().slice(1, 4).reverse().shift(); id.gather_every(3, 1)
    x.top_k(3).sort(nulls_last=True)
    x.bottom_k(3).sort(nulls_last=True); n.top_k_by("id", 2).sort(nulls_last=True)
    n.bottom_k_by("id", 2).sort(nulls_last=True)
    id.arg_sort(descending=True); yes.arg_true(); n.arg_unique(); m.arg_where(n > 0); m.arg_sort_by("id")
    id.set_sorted()
    n.drop_nulls().rank("min"); n.drop_nulls().rolling_sum(2).cast(int); n.drop_nulls() - n.mean()
    m.head("n", 2); m.tail("n", 2)
    n.fill_null(9).value_counts().sort(); n.value_counts(sort=True, name="rows").struct.field("rows")
    yes.value_counts(normalize=True).struct.field("proportion").sort()
    n.gather([0, -1, 0]); n.diff(2, "drop"); l.explode().drop_nulls(); l.explode().drop_nulls().mean()
    l.explode().n_unique(); (l.explode() * 2).max(); l.explode().len()
    m.col("n", "k").head(2); l.explode(); m.int_range(k.count()); m.repeat(7, n=3)
    """,
    c="n f s",
    **{"from": "-3 2"},
)

EXPRESSIONS = (
    NUMBERS
    + TEXT
    + TIMES
    + LISTS
    + SEQUENCES
    + VALUE_METHODS
    + ACROSS
    + TEXT_PARSING
    + ZONES_AND_UNITS
    + LIST_MEASURES
    + FILLS_AND_FRAMES
)

#: Each is computed for groups, for a whole frame, and for one without rows.
AGGREGATES = cases(
    """
    {c}.min(); {c}.max(); {c}.first(); {c}.last(); {c}.count(); {c}.len(); {c}.null_count(); {c}.n_unique()
    {number}.sum().fill_null(0); big.sum().is_between(1, 2**62).fill_null(False)
    span.sum().fill_null(timedelta(0)); {number}.mean(); n.median(); yes.median(); f.clip(-99, 99).median()
    {number}.std(); {number}.var(); price.mean(); price.median(); d.median(); z.median()
    d.dt.truncate("1y").filter(id == id.min()).mean(); z.filter(id == id.min()).mean()
    span.filter(id == id.min()).mean(); n.filter(id < 100).product(); f.product()
    big.filter(id == id.min()).product(); yes.any(); yes.all(); yes.filter(id < 0).any()
    yes.filter(id < 0).all(); s.str.join("|"); n.implode(); n.filter(yes).max(); m.len()
    m.sum("id").fill_null(0); m.mean("n"); m.min("t"); m.max("f"); (x - x.min()).max()
    id.diff().cast(int).max(); f.nan_min(); f.nan_max(); x.quantile(0.3, "{between}"); x.std(0); n.var(2)
    x.skew(); x.skew(bias=False); x.kurtosis(); x.kurtosis(fisher=False, bias=False); (id + 1).entropy(2)
    n.dot(k).fill_null(0); n.has_nulls(); n.is_empty(); n.first(ignore_nulls=True); n.last(ignore_nulls=True)
    n.head(1).item(allow_empty=True); n.min_by("id"); n.max_by(id); n.arg_min(); x.arg_max(); n.index_of(2)
    n.get(-1, null_on_oob=True); n.sort_by("id").last(); n.unique().len(); x.top_k(2).mean()
    n.drop_nulls().first(); n.shift().max(); id.rank().mean()
    s.sort(nulls_last=True).str.join("|", ignore_nulls=False)
    m.{short}("x"); m.quantile("x", 0.5, "linear"); m.all("yes"); m.any("yes")
    m.cov("x", "id").fill_nan(None).fill_null(0)
    m.corr("x", "id").fill_nan(None); m.corr("x", "id", method="spearman").fill_nan(None)
    """,
    c="n f g s e d z span yes",
    number="n f x yes",
    between="lower higher midpoint nearest",
    short="median count n_unique implode std var first last",
)

VERBS_IN_ORDER = cases(
    """
    a.select("s", n * 2, one=m.lit(1), other="k"); a.select(m.all().exclude("s", "id"))
    a.select(m.exclude("n")); a.with_columns(n=k, k=n, y=n - 1)
    a.with_columns(y=n + 1).with_columns(w=m.col("y"), n=0).with_columns(y=7)
    a.filter((n > 0) | n.is_null(), yes=True); a.filter(~n.is_in([1, None])); a.filter(id > id.median())
    a.drop("k", "n").rename({"s": "id", "id": "s"}); a.rename(str.upper); a.select("n", "f", "l").drop_nulls()
    a.drop_nulls(["s", "p"]); a.sort("{c}", "id", nulls_last=True)
    a.sort("{c}", "id", descending=True, nulls_last=False)
    a.sort("k", -n, "id", descending=[True, False, True], nulls_last=[False, True, True]).head(70); a.head()
    a.limit(3); a.sort("id").filter(id.rank("ordinal").over("s") <= 2).with_row_index("place", 5)
    a.pipe(lambda frame: frame.head(2)); m.concat([a, b])
    m.concat([a.select("n", "z"), b.select("s", "z"), a.select("n")], how="diagonal")
    a.group_by("{c}", maintain_order=True).agg(id.max()); a.group_by(w=n > 0, maintain_order=True).len()
    a.group_by("k", maintain_order=True).agg("x", id.cum_sum().max()); a.select("id", "p").unnest("p")
    a.select("id", "lz").filter(lz.list.len() > 0).explode("lz")
    a.select("id", "l", w=l).filter(l.list.len() > 0).explode("l", "w")
    a.select("n", "x", "s", "yes").describe().filter(~m.col("statistic").str.ends_with("%"))
    a.tail(); a.tail(500); a.slice({from}); a.slice({from}, 4); a.slice(-125, 7); a.reverse()
    a.lazy().first().collect(); a.lazy().last().collect()
    a.clear(); a.clone().set_sorted("id"); a.gather_every(7, 2); a.remove(n > 0, yes=True); a.drop_nans()
    a.drop_nans("g")
    a.top_k(3, by="id").sort("id"); a.bottom_k(3, by=["k", "id"], reverse=[True, False]).sort("id")
    a.sort("k", nulls_last=True, maintain_order=True); a.unique("k", maintain_order=True)
    a.unique(cs.float(), keep="none", maintain_order=True)
    a.select_seq(n); a.with_columns_seq(n + 1); a.drop(cs.temporal(), "none", strict=False)
    a.rename({"none": "n2"}, strict=False)
    a.cast({"n": m.Float64, cs.date(): m.String}); a.select("n", "k").cast(m.String)
    a.fill_null("none").select("s", "n")
    a.select("n", "x", "s", "d", "yes").fill_null({filler}); a.select("n", "s").fill_null(strategy="forward")
    a.fill_nan(0.5)
    a.select("x").interpolate(); a.shift(2); a.select("n", "x", "yes").{total}(); a.select("s", "n").mean()
    a.select("x").quantile(0.3, "linear")
    a.select("id", "l").explode("l", empty_as_null=False)
    a.select("id", "l").explode(cs.list(), empty_as_null=True, keep_nulls=False)
    a.select("id", "p").unnest(cs.struct()); a.vstack(b); a.select("n").hstack(a.select("k"))
    m.concat([a.select("n"), b.select(n=x)], how="vertical_relaxed"); a.select(n.head(3), k.tail(3), x.max())
    a.select(n.sort(nulls_last=True), k.reverse()); a.with_columns(n.sort(nulls_last=True), k.reverse())
    a.select(n.sort(nulls_last=True), k=k + 1)
    a.group_by("yes", maintain_order=True).agg(n.bitwise_and(), k.bitwise_or(), id.bitwise_xor())
    a.select(n.value_counts().struct.unnest()).sort("n", nulls_last=True); a.select(l.explode(), one=1)
    m.select(a=1, b=m.lit("x"))
    m.select(m.int_range(2, 9, 3)); m.select(a=m.arange(3) * 2, b=m.repeat("x", 3))
    m.select(m.date_range(date(2024, 1, 31), date(2024, 9, 1), "1mo"))
    m.select(m.datetime_range(datetime(2021, 3, 13), datetime(2021, 3, 16), "{step}",
        time_zone="America/Chicago", closed="left"))
    a.group_by("k", maintain_order=True).head(2); a.group_by("k", "yes", maintain_order=True).tail(1)
    a.group_by("k", maintain_order=True).having(m.len() > 12).agg(n.max())
    a.join(b, on="k", how="left", maintain_order="left_right")
    a.join(b, on="k", maintain_order="right_left", coalesce=False)
    a.drop_nulls("{when}").sort("{when}", "id").group_by_dynamic("{when}", every="{every}", {windows})
        .agg(id.sum(), m.len())
    a.sort("id").group_by_dynamic("id", every="100i", period="250i", group_by="yes",
        include_boundaries=True).agg("n").sort("yes", "id", nulls_last=True)
    a.drop_nulls("z").sort("z").group_by_dynamic("z", every="1h", offset="-20m", label="{label}")
        .agg(id.max())
    a.drop_nulls("{plain}").sort("{plain}", "id").rolling("{plain}", period="{every}", closed="{closed}")
        .agg(id.max(), m.len())
    a.drop_nulls("z").sort("z", "id").rolling("z", period="{every}").agg(id.max(), m.len())
    a.drop_nulls("t").sort("t").group_by_dynamic("t", every="1w", start_by="sunday").agg(id.max())
    a.sort("id").rolling("id", period="40i", offset="-10i", group_by="yes").agg("n", first=x.first())
        .sort("id")
    a.sort("id").select(x.mean().rolling("id", period="30i"))
    a.drop_nulls("t").select(x.rolling_mean_by("t", timedelta(900)))
    m.DataFrame([{"a": 1}, {"b": "x"}]); m.DataFrame([(1, "x"), (2, None)], ["a", "b"], orient="row")
    m.DataFrame([[1, 2], [3, 4]])
    m.DataFrame({"a": [1]}, schema={"a": m.Float64}); m.DataFrame(schema={"a": m.String})
    m.DataFrame({"a": [1]}, schema_overrides={"a": m.Float32})
    """,
    c="f s e z yes",
    filler="1 2.5 True date(2000,1,1)",
    total="sum mean median std var min max count null_count",
    step="1d 10h",
    when="d t z",
    plain="d t",
    every="1d 3y",
    windows='closed="left" closed="right" closed="both" period="7y" offset="1d",closed="none"',
    label="right datapoint",
    closed="right left both",
    **{"from": "-3 2"},
)

VERBS_IN_ANY_ORDER = cases(
    """
    a.select("k", "n", "f").group_by("k").{each}(); a.select("k", "id").group_by("k").sum()
    a.group_by("f", "e").len(); a.select("k", "f", "e").unique(); a.unique(["k", "yes"], keep="first")
    a.unique("f", keep="last"); a.select("id").join(b.select("id", "s"), how="cross", suffix="_b")
    a.join(b, on=["k", "yes"], nulls_equal=True); a.join(b, on="{key}", how="{how}")
    a.select("k", "n", "x").group_by("k").{other}(); a.select("k", "x").group_by("k").quantile(0.3, "linear")
    a.select("id", "n").join_where(b.select("id", "k"), n > k, id < m.col("id_right"))
    a.unpivot(cs.float(), index=cs.first())
    a.join(b.select("id", "s"), on="id", validate="1:1", how="left")
    a.join(a.unique("k", keep="first").drop_nulls("k"), on="k", validate="m:1")
    a.select("id", "n").join(b.select("k", "s"), left_on="n", right_on="k", how="{kind}", coalesce=True)
    a.select("id", "k").join(b.select("k", "s"), on="k", how="{kind}", coalesce=False)
    a.sort("id").join_asof(b.sort("id"), on="id", tolerance=200)
    a.sort("id").join_asof(b.sort("id"), on="id", tolerance=20, strategy="forward")
    a.drop_nulls("t").sort("t").join_asof(b.drop_nulls("t").sort("t"), on="t", tolerance={tolerance})
    a.unpivot(["k", "n"], index="id"); a.unpivot(["z"], index="k", value_name="at")
    a.drop_nulls("e").pivot("e", index="k", values="x", aggregate_function="{cell}").select("k", "low")
    """,
    each="min max mean",
    other="median n_unique first last all",
    kind="inner left full",
    tolerance='"900d" timedelta(900)',
    key="k f e",
    how="inner left semi anti",
    cell="min max mean median first last",
)

#: Each gives Python's own values.
VALUES = cases(
    """
    len(a); a.shape; a.height; a.width; a.is_empty(); a.head(0).is_empty(); a.select("k", "yes").n_unique()
    a.n_unique("f"); a.equals(a.clone()); a.equals(a.reverse()); a.equals(a.head(119)); a.equals(a.drop("k"))
    a.select("n").equals(a.select("n"), null_equal=False); a.select("id").equals(a.select(id.cast(str)))
    a.select("n", "s", "l").rows(); a.select("n", "p").rows(named=True); a.select("f", "d").to_dicts()
    list(a.select("n").iter_rows()); a.select("n", "s").row(3); a.select("n", "s").row(-2, named=True)
    a.select("id", "x").row(by_predicate=id == id.max()); a.select(id.max()).item(); a.item(5, "x")
    a.item(-1, 0)
    a.select("n", "s").to_dict(as_series=False); a.select("n", "x").to_numpy()
    a.select("id", "s").to_numpy().tolist()
    a.collect_schema().names(); a.collect_schema().len(); len(a.dtypes)
    cs.expand_selector(a, cs.float() | cs.date())
    cs.is_selector(cs.all()), cs.is_selector(n); [part.select("id").rows() for part in a.partition_by("yes")]
    {key: part.shape for key, part in a.partition_by("yes", "e", as_dict=True, include_key=False).items()}
    """
)
