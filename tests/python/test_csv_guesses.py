"""How a CSV file's dialect, start, header and types are guessed, and when the reader asks instead."""

import datetime
from decimal import Decimal

import pytest

import thresher

DAY = datetime.date(2024, 1, 31)
NAMELESS = ["column0", "column1", "column2", "column3"]

#: The lines above the rows, the rows, the names, and the first row as it is read.
TABLES = {
    "header of dates": (
        "item,2024-01-31,2024-02-29\n",
        "tea,10,12\n",
        ["item", "2024-01-31", "2024-02-29"],
        ("tea", 10, 12),
    ),
    "header of years": ("land,2024,2023\n", "FR,1,2\n", ["land", "2024", "2023"], ("FR", 1, 2)),
    "only years": ("2010,2015,2020\n", "7,8,9\n", ["2010", "2015", "2020"], (7, 8, 9)),
    "a year above words": ("state,2020\n", "North,R+27\n", ["state", "2020"], ("North", "R+27")),
    "pandas' default names": (",0,1\n", "0,5,2\n1,7,9\n", ["column0", "0", "1"], (0, 5, 2)),
    "pandas' index": (",name\n", "0,Ann\n1,Bob\n", ["column0", "name"], (0, "Ann")),
    "counting names above fractions": ("0,1,2\n", "0.5,1.5,2.25\n", ["0", "1", "2"], (0.5, 1.5, 2.25)),
    "rising names": ("sample,400,420,450\n", "1,9,3,7\n", ["sample", "400", "420", "450"], (1, 9, 3, 7)),
    "quoted numbers as names": ('"42","7"\n', "1,2\n", ["42", "7"], (1, 2)),
    "words only": ("name,city\n", "Ann,Oslo\n", ["name", "city"], ("Ann", "Oslo")),
    "words with spaces": ("first name\n", "Ann Lee\n", ["first name"], ("Ann Lee",)),
    "a name with a hash": ("# id,name\n", "1,x\n", ["# id", "name"], (1, "x")),
    "codes with a hash": ("tag,n\n", "#1,5\n# of items,6\n", ["tag", "n"], ("#1", 5)),
    "no header": ("", "1,2,3\n4,5,6\n", NAMELESS[:3], (1, 2, 3)),
    "no header, with a marker": (
        "",
        "2024-01-31,Opening,n/a\n2024-02-01,Shop,-4.5\n",
        NAMELESS[:3],
        (DAY, "Opening", None),
    ),
    "no header, with years": ("", "Ann,2019,2020\nBob,2023,2024\n", NAMELESS[:3], ("Ann", 2019, 2020)),
    "no header, with codes": ("", "007,a@b.org\n012,c@d.org\n", NAMELESS[:2], ("007", "a@b.org")),
    "no header, German": ("", "A;1,5\nB;2,25\n", NAMELESS[:2], ("A", 1.5)),
    "title above no header": ("Made by hand\n\n", "1;2;3\n", NAMELESS[:3], (1, 2, 3)),
    "title above words": (
        "Our staff\nname;city;role\n",
        "Ann;Oslo;cook\n",
        ["name", "city", "role"],
        ("Ann", "Oslo", "cook"),
    ),
    "padded title above words": (
        "Staff list,,\n,,\na,b,c\n",
        "Ann,Oslo,cook\n",
        ["a", "b", "c"],
        ("Ann", "Oslo", "cook"),
    ),
    "padded title above two columns": ("Staff,\n,\na,b\n", "Ann,Oslo\n", ["a", "b"], ("Ann", "Oslo")),
    "a minus sign": ("a,b\n", "\u22123,\u22121.5\n", ["a", "b"], (-3, -1.5)),
    "title above one column": ("Our sales\n\ntotal\n", "5\n6\n", ["total"], (5,)),
    "many titles": ("A line of text\n" * 150 + "a;b\n", "1;2\n", ["a", "b"], (1, 2)),
    "many padded titles": ("Note;;\n" * 40 + "a;b;c\n", "x;1;2\n", ["a", "b", "c"], ("x", 1, 2)),
    "keys and values": (
        "Shop\tAcme\nFrom\t1/31/2024\nTo\t2/28/2024\na\tb\tc\n",
        "x\t1\t2\t\n",
        ["a", "b", "c"],
        ("x", 1, 2),
    ),
    "padded keys and values": (
        "Account;Mine;\nYear;2024;\n\na;b;c\n",
        "x;1;-4,2\n",
        ["a", "b", "c"],
        ("x", 1, -4.2),
    ),
    "group names above the header": (
        ",,2023,,2024,\nid,name,a,b,c,d\n",
        "1,x,2,3,4,5\n",
        ["id", "name", *"abcd"],
        (1, "x", 2, 3, 4, 5),
    ),
    "long preamble": ("##key=a,b\n" * 9000 + "#a\tb\n", "x\t1\n", ["#a", "b"], ("x", 1)),
    "comments above and among": ("# one\n# two\na;b\n# three\n", "1;2\n", ["a", "b"], (1, 2)),
    "single quotes": ("", "1,'Doe, Jo',ok\n", NAMELESS[:3], (1, "Doe, Jo", "ok")),
    "apostrophes": ("n,s\n", "1,'tis so\n2,the boys'\n", ["n", "s"], (1, "'tis so")),
    "backslashes": ("n,s\n", '1,"Doe\\, J"\n2,"a \\"b\\""\n', ["n", "s"], (1, "Doe, J")),
    "lists in a column": ("id,tags\n", "1,a;b;c\n", ["id", "tags"], (1, "a;b;c")),
    "no header, German numbers": ("", "1480,3;0,42\n", NAMELESS[:2], (1480.3, 0.42)),
    "no header, with a list": ("", "Ann;Bo,218,0.5,x\n", NAMELESS, ("Ann;Bo", 218, 0.5, "x")),
    "lists in the only column": ("tags\n", "a|b\nc|d\n", ["tags"], ("a|b",)),
    "Hive's separator": ("a\x01b\n", "1\x01x\n", ["a", "b"], (1, "x")),
    "times are not split": ("", "12:30\n13:45\n", NAMELESS[:1], (datetime.time(12, 30),)),
    "German": (
        "Tag;Preis;Menge\n",
        "31.01.2024;1.234,50;1.200.000\n01.02.2024;2,5;980\n",
        ["Tag", "Preis", "Menge"],
        (DAY, 1234.5, 1200000),
    ),
    "three decimal commas": ("a;b\n", "1,250;2,5\n", ["a", "b"], (1.25, 2.5)),
    "thousands in quotes": ("n\n", '"1,200"\n3\n', ["n"], (1200,)),
    "three decimal points": ("a\tb\n", "1.250\tx\n", ["a", "b"], (1.25, "x")),
    "points beside points": ("a;b\n", "1.250;0.5\n", ["a", "b"], (1.25, 0.5)),
    "addresses": ("ip;x\n", "192.168.100.101;1,5\n10.100.200.101;2\n", ["ip", "x"], ("192.168.100.101", 1.5)),
    "lists of codes": ("codes,x\n", '"101,102",1.5\n103,2\n', ["codes", "x"], ("101,102", 1.5)),
    "dates that are the same either way": (
        "day\n",
        "1/1/2020\n2/2/2020\n",
        ["day"],
        (datetime.date(2020, 1, 1),),
    ),
    "more digits than a double's": (
        "x\n",
        "123456789012345.678\n1.500\n",
        ["x"],
        (Decimal("123456789012345.678"),),
    ),
    "all the digits of a double": ("x\n", "0.10000000000000001\n", ["x"], (0.1,)),
    "too fine and too far for a timestamp": (
        "t\n",
        "9999-12-31 23:59:59.9999999\n",
        ["t"],
        ("9999-12-31 23:59:59.9999999",),
    ),
}

#: The lines above the rows, the rows, what the message says, and an option that answers it.
QUESTIONS = {
    "a word above numbers and a number": ("x,1.5\n", "1,2.5\n", "line 1, .* header = true", "header = true"),
    "counting above whole numbers": ("0,1,2\n", "5,9,7\n", "header = false", "header = false"),
    "words that recur": ("Ann,red\n", "Bob,red\nCy,red\n", "header = false", "header = false"),
    "keys and values as wide as the table": (
        "Shop;Acme\nYear;2024\n\nitem;n\n",
        "tea;1\n",
        "skip = 0 or skip = 3",
        "skip = 3",
    ),
    "one column or two": ("price\n", "1,5\n2,5\n", "single column.*delim", "delim = '\\t'"),
    "units": (
        "item,price\n,$\n",
        "tea,1.5\n",
        'line 2 has "\\$" .*skip = 2',
        "skip = 2, names = ['item', 'price']",
    ),
    "two rows of names": ("When,What\nday,amount\n", "2024-01-31,5\n", "line 2 .*second header", "skip = 1"),
    "spaces": ("a b\n", "1 2\n", "delim = ' '", "delim = ' '"),
    "points in a German file": ("a;b\n", "x;1.200\ny;980\n", "line 2 .*thousands = '.'", "thousands = '.'"),
    "points beside commas": ("a\tb\n", "1.250\t2,5\n", "decimal_separator = '.'", "decimal_separator = '.'"),
    "points beside a German date": ("a\tb\n", "1.250\t31.01.2024\n", "thousands", "thousands = '.'"),
    "commas beside points": ("a;b\n", "1,200;2.5\n", "thousands = ','", "thousands = ','"),
    "short years": (
        "day\n",
        "24/03/24\n25/03/24\n",
        "dateformat = '%d/%m/%y' or '%y/%m/%d'",
        "dateformat = '%d/%m/%y'",
    ),
}

#: Past the sample of the dialect, and past that of the types.
LENGTHS = [1, 700, 70_000]


@pytest.fixture
def source(tmp_path):
    def write(text, options="", name="a.csv"):
        (tmp_path / name).write_text(text)
        return f"read_{name.split('.')[1]}('{tmp_path / name}'{options and ', ' + options})"

    return write


@pytest.mark.parametrize("name", TABLES)
def test_tables_of_any_length(con, source, name):
    above, rows, names, first = TABLES[name]
    for repeats in LENGTHS:
        table = con.sql(f"FROM {source(above + rows * repeats)}").to_arrow()
        assert (table.column_names, table.num_rows) == (names, rows.count("\n") * repeats)
        assert tuple(column[0].as_py() for column in table.columns) == first


@pytest.mark.parametrize("name", QUESTIONS)
def test_two_readings_ask_at_any_length(con, source, name):
    above, rows, message, answer = QUESTIONS[name]
    for repeats in LENGTHS:
        with pytest.raises(thresher.Error, match=message):
            con.sql(f"FROM {source(above + rows * repeats)}").to_arrow()
        assert con.sql(f"FROM {source(above + rows * repeats, answer)}").to_arrow().num_rows >= repeats


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,c\n1,2\n3,4\n", "line 2 .* 2 cells and not 3"),
        ("a;b;c\nd;e\nf;g\n", "line 2 .* 2 cells and not 3"),
        ("Report\na;b\n" + "1;2\n" * 20 + "The end\n", "line 23 .*skip_footer"),
        ("```csv\na,b,c\nd,e,f\ng,h,i\n```\n", "line 5 .*skip_footer"),
        ("a,b\n1,2,3\n4,5,6\n", "line 2 .* 3 cells and not 2"),
        ("a,b,c\n" + "1,2,3\n" * 20 + "\nx,y\n1,2\n", "line 23 .* 2 cells and not 3"),
        ("name,n\n" + "Ann,2\n" * 20 + "\nx,y,z\n1,2,3\n", "line 23 .* 3 cells and not 2"),
    ],
)
def test_rows_are_not_skipped_as_titles(con, source, text, message):
    with pytest.raises(thresher.Error, match=message):
        con.sql(f"FROM {source(text)}").fetchall()


@pytest.mark.parametrize("cell", ["x;y", "x,y"])
def test_one_column_named_as_tsv(con, tmp_path, cell):
    (tmp_path / "a.tsv").write_text(f"v\nw\n{cell}\nz\n")
    assert con.sql(f"FROM '{tmp_path}/a.tsv'").fetchall() == [("w",), (cell,), ("z",)]


def test_the_upper_row_of_two_is_the_header(con, source):
    survey = "Person,Owns,,,,,Town\n,Bike,Car,Boat,Van,Ski,Name\n101,Bike,,,,,Oslo\n102,,Car,,,,Rome\n"
    assert con.sql(f"SELECT count(*), max(Person) FROM {source(survey)}").fetchall() == [(3, 102)]


@pytest.mark.parametrize("repeats", LENGTHS)
def test_totals_are_not_counted_twice(con, source, repeats):
    rows = "item;price\n" + "tea;1,5\noat;2\n" * repeats
    totals = rows + f"Total;{3.5 * repeats}\n;\n;\n".replace(".", ",")
    with pytest.raises(thresher.Error, match=f"line {2 * repeats + 2} has the totals.*skip_footer = 1"):
        con.sql(f"FROM {source(totals)}")
    for footer in [0, 1]:
        table = source(totals, f"skip_footer = {footer}")
        assert con.sql(f"SELECT sum(price) FROM {table}").fetchall() == [(3.5 * repeats * (2 - footer),)]
    company = source(rows + "Total;0,5\n")
    assert con.sql(f"SELECT count(*) FROM {company}").fetchall() == [(2 * repeats + 1,)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", ["", "ignore_errors = true"])
@pytest.mark.parametrize("before", [0, 300, 700_000])
@pytest.mark.parametrize(
    ("separator", "line", "rows"),
    [
        ("\t", '2\t"Go" he said', [(2, '"Go" he said')]),
        ("\t", '2\t"Go', [(2, '"Go')]),
        (",", '2,"say \\"hi\\""', [(2, 'say "hi"')]),
        (",", "2,'Doe, Jo'", [(2, "Doe, Jo")]),
        (";", "# checked", []),
        (",", "# checked, twice", []),
    ],
)
def test_an_oddity_counts_wherever_it_is(con, source, separator, line, rows, before, options):
    row = f"1{separator}word\n"
    table = source(f"n{separator}s\n" + row * (before + 1) + line + "\n" + row * 3, options)
    assert con.sql(f"SELECT count(*) FROM {table}").fetchall() == [(before + 4 + len(rows),)]
    assert con.sql(f"FROM {table} WHERE n = 2").fetchall() == rows


@pytest.mark.parametrize("before", [0, 100_000])
@pytest.mark.parametrize("marker", ["NA", "N/A", "#N/A", "NULL", "\\N", "-", " NA", '"NA"'])
def test_markers_are_missing_among_numbers_and_dates(con, source, marker, before):
    rows = "9,2024-01-31,x\n" * before + f"{marker},{marker},NA\n100,2024-01-01,y\n"
    summary = f"SELECT max(n), count(n), min(day), count(s) FROM {source('n,day,s' + chr(10) + rows)}"
    assert con.sql(summary).fetchall() == [(100, before + 1, datetime.date(2024, 1, 1), before + 2)]


def test_a_given_integer_type_rules_out_a_list(con, source):
    table = source('n\n"1,000"\n"52,500"\n', "types = ['INTEGER']")
    assert con.sql(f"FROM {table}").fetchall() == [(1000,), (52500,)]


def test_markers_come_first_or_alone(con, source):
    late = source("n\n" + "NA\n" * 200_000 + "9\n100\n")
    assert con.sql(f"SELECT max(n) FROM {late}").fetchall() == [(100,)]
    assert con.sql(f"FROM {source('n,land' + chr(10) + '1,NA')}").fetchall() == [(1, "NA")]
    typed = source("n\n1\nNA\n", "types = {'n': 'DECIMAL(30, 2)'}")
    assert con.sql(f"FROM {typed}").fetchall() == [(1,), (None,)]
    records = source('{"n": 9, "d": "2024-01-31"}\n{"n": "N/A", "d": "-"}\n{"n": 100}', name="a.json")
    assert con.sql(f"SELECT max(n), count(n), max(d) FROM {records}").fetchall() == [(100, 2, DAY)]


def nearly_numbers(before):
    return "k,v\n" + "a,9\n" * before + "b,pending\n" + "a,100\n" * 10


@pytest.mark.parametrize("before", [0, 100_000])
@pytest.mark.parametrize(
    "query",
    [
        "SELECT max(v) FROM {}",
        "FROM {} ORDER BY v LIMIT 1",
        "FROM {} WHERE v > '5'",
        "FROM {} WHERE v > 5",
        "FROM {} WHERE v IN (9, 100)",
        "FROM {} WHERE 9 = v",
        "SELECT min(trim(v)) FROM {}",
        "FROM {} WHERE v BETWEEN '1' AND '5'",
        "SELECT sum(v) FROM {}",
        "SELECT w * 2 FROM (SELECT v AS w FROM {} GROUP BY 1)",
        "SELECT arg_max(k, v) FROM {}",
        "SELECT first(k ORDER BY v) FROM {}",
        "SELECT median(coalesce(v, '0')) FROM {}",
        "SELECT greatest(v, '5') FROM {}",
        "SELECT list_sort(list(v)) FROM {}",
        "SELECT rank() OVER (ORDER BY v) FROM {}",
        "SELECT k, any_value(v) AS w FROM {} GROUP BY k ORDER BY w",
        "WITH t AS (FROM {}) SELECT v FROM t UNION ALL SELECT v FROM t ORDER BY 1",
        "SUMMARIZE FROM {}",
    ],
)
def test_nearly_numbers_are_not_ordered_as_text(con, source, query, before):
    with pytest.raises(thresher.Error, match=rf'"v" .* line {before + 2} has "pending".*nullstr'):
        con.sql(query.format(source(nearly_numbers(before)))).fetchall()


@pytest.mark.parametrize("before", [0, 100_000])
def test_nearly_numbers_are_passed_on_as_text(con, source, tmp_path, before):
    table = source(nearly_numbers(before))
    for query, expected in {
        "SELECT k FROM {} WHERE v = 'pending'": "b",
        "SELECT v FROM {} ORDER BY k DESC LIMIT 1": "pending",
        "SELECT count(DISTINCT v) > 1 FROM {}": True,
        "SELECT max(TRY_CAST(v AS INTEGER)) FROM {}": 100,
        "SELECT max(v::VARCHAR) FROM {}": "pending",
        "SELECT max(length(v)) FROM {}": 7,
        "SELECT sum(pending)::INTEGER FROM (PIVOT {} ON v)": 1,
        f"COPY (FROM {{}}) TO '{tmp_path}/out' (PARTITION_BY v)": before + 11,
    }.items():
        assert con.execute(query.format(table)).fetchall() == [(expected,)], query
    answered = source(nearly_numbers(before), "nullstr = 'pending'")
    assert con.sql(f"SELECT max(v) FROM {answered}").fetchall() == [(100,)]


@pytest.mark.parametrize("before", [0, 100_000])
def test_nearly_numbers_in_a_frame(con, source, tmp_path, before):
    source(nearly_numbers(before))
    frame, v = con.read_csv(tmp_path / "a.csv"), thresher.col("v")
    for verb in [lambda: frame.sort("v"), lambda: frame.select(v.sum()), lambda: frame.select(v + v)]:
        with pytest.raises(thresher.Error, match='has "pending"'):
            verb().fetchall()
    assert frame.select(v.str.to_uppercase().max()).fetchall() == [("PENDING",)]


@pytest.mark.parametrize(
    ("text", "name", "column", "message"),
    [
        ("v\n" + "tbd\n" * 70_000 + "9\n100\n" * 400_000, "a.csv", "v", 'line 2 has "tbd"'),
        ("v\n9\n12345678901234567890\n", "a.csv", "v", "line 3 .*types"),
        ('v\n"101,102"\n', "a.csv", "v", "line 2 .*thousands"),
        ("v\n$9\n$100.50\n", "a.csv", "v", 'line 2 has "\\$9"'),
        ("v\n9\n(100)\n", "a.csv", "v", "line 3 .*replace"),
        ("v\n9\n\uff11\uff10\n", "a.csv", "v", "line 3 "),
        ("v;w\n1,5;1\n2.5;1\n", "a.csv", "v", "line 2 .*decimal_separator"),
        ('{"v": 9}\n' * 9 + '{"v": "soon"}', "a.json", "v", 'line 10 has "soon".*columns'),
        ('{"s": {"v": 9}}\n' * 9 + '{"s": {"v": true}}', "a.json", "s.v", '"s.v" .*line 10 has "true"'),
    ],
    ids=range(9),
)
def test_other_columns_that_look_like_numbers(con, source, text, name, column, message):
    with pytest.raises(thresher.Error, match=message):
        con.sql(f"SELECT max({column}) FROM {source(text, name=name)}").fetchall()


@pytest.mark.parametrize("before", [0, 100_000])
@pytest.mark.parametrize("stray", ["pending", "2024-03-01"])
def test_nearly_dates_are_not_ordered_as_text(con, source, before, stray):
    text = "k,v\n" + "a,31/01/2024\n" * before + f"b,{stray}\n" + "a,13/02/2024\n" * 20
    for query in ("SELECT max(v) FROM {}", "FROM {} WHERE v >= '2024-02-01'", "FROM {} ORDER BY v"):
        with pytest.raises(thresher.Error, match=r'"v" .* looks like dates.*try_strptime'):
            con.sql(query.format(source(text))).fetchall()
    latest = con.sql(f"SELECT max(try_strptime(v, '%d/%m/%Y'))::DATE FROM {source(text)}")
    assert latest.fetchall() == [(datetime.date(2024, 2, 13),)]
    assert con.sql(f"SELECT min(v) FROM {source(text, 'all_varchar = true')}").fetchall() == [("13/02/2024",)]


def test_nearly_iso_dates_order_as_text(con, source):
    table = source("k,v\n" + "a,2024-01-31\n" * 20 + "b,pending\nc,2023-12-01\n")
    assert con.sql(f"SELECT min(v) FROM {table}").fetchall() == [("2023-12-01",)]


@pytest.mark.parametrize(
    ("cells", "greatest"),
    [
        (["90210"] * 20 + ["02134", "none"], "none"),
        (["9"] * 8 + ["100x"], "9"),
        (["1" * 20, "2" * 20], "2" * 20),
    ],
)
def test_codes_and_mixed_text_are_ordinary_text(con, source, cells, greatest):
    assert con.sql(f"SELECT max(v) FROM {source(chr(10).join(['v', *cells]))}").fetchall() == [(greatest,)]


@pytest.mark.parametrize(
    ("last", "sql_type", "first"), [("x", "VARCHAR", "9"), ("0.5", "DOUBLE", 9.0), ("-", "BIGINT", 9)]
)
def test_types_never_contradict_the_values(source, tmp_path, last, sql_type, first):
    table = source("k,v\n0,9\n" + "1,100\n" * 100_000 + f"2,{last}\n")
    for query in [f"SELECT v FROM {table} LIMIT 1", f"SELECT v FROM {table} WHERE k = 0"]:
        result = thresher.connect().execute(query)
        assert (result.types, result.fetchall()) == ([sql_type], [(first,)])
        assert thresher.connect().sql(query).schema == {"v": sql_type}
    assert thresher.connect().read_csv(tmp_path / "a.csv").select("v").types == [sql_type]
    assert thresher.connect().sql(f"DESCRIBE SELECT v FROM {table}").fetchall()[0][1] == sql_type
    assert thresher.connect().sql(f"SELECT typeof(v) FROM {table} LIMIT 1").fetchall() == [(sql_type,)]


def test_a_large_file_keeps_the_types_that_were_shown(con, source):
    table = source("v\n" + "1234567\n" * 2_500_000 + "0.5\n")
    assert con.sql(f"FROM {table}").types == ["DOUBLE"]
    assert con.execute(f"FROM {table} LIMIT 1").types == ["DOUBLE"]
