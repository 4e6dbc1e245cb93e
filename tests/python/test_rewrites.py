"""The rewrites and the pruning that keep everyday queries quick: each happens, and changes no answer."""

import re

import pytest

import thresher

SETUP = """
CREATE TABLE sales AS SELECT i AS id, 'order-' || lpad(i::VARCHAR, 7, '0') AS code, i / 4 AS weight,
  TIMESTAMP '2015-01-01' + to_minutes(i * 10) AS sold, (i * 7919 % 500)::INTEGER AS shop,
  nullif(i * 31 % 40, 7)::INTEGER AS quantity, 'clerk ' || i * 13 % 300 AS clerk FROM range(400000) r(i);
CREATE TABLE shops AS SELECT i::INTEGER AS shop, 'region ' || i % 6 AS region FROM range(510) r(i);
CREATE TABLE clerks AS SELECT 'clerk ' || i AS clerk, i % 4 AS team FROM range(300) r(i);
CREATE TABLE picked AS FROM (VALUES (12, 'order-0000012'), (399990, 'order-0399990')) v(id, code)
"""


@pytest.fixture(scope="module")
def sales():
    with thresher.connect(threads=2) as connection:
        connection.execute("SET debug_row_group_size = 10000;" + SETUP)
        yield connection


def checked_plan(con, sql):
    """The plan as it ran, once its answer is known to be that without any rewrite or pruning."""
    with con.session() as plain:
        plain.execute("SET debug_disabled_passes = 'all'; SET debug_prune_morsels = false")
        assert con.execute(sql).fetchall() == plain.execute(sql).fetchall()
    return con.execute(f"EXPLAIN ANALYZE {sql}").fetchall()[0][1]


@pytest.mark.parametrize(
    ("condition", "morsels"),
    [
        ("year(sold) = 2016", 6),
        ("sold::DATE = '2018-02-03'", 1),
        ("date_trunc('month', sold + INTERVAL 1 DAY) = '2019-02-01'", 1),
        ("floor(weight) < 100", 1),
        ("id // 1000 IN (3, 250)", 2),
        ("code IN ('order-0000017', 'order-0300001')", 2),
        ("code LIKE 'order-012%'", 1),
        ("id IN [5, 205000, NULL]", 2),
        ("id IN (SELECT id FROM picked)", 2),
        ("code IN (SELECT code FROM picked)", 2),
        ("month(sold) = 3 AND hour(sold) = 25", 40),
    ],
)
def test_morsels_are_pruned(sales, condition, morsels):
    plan = checked_plan(sales, f"SELECT count(*), sum(quantity) FROM sales WHERE {condition}")
    assert re.search(rf"row groups: 40, pruned: {40 - morsels}\b", plan), plan


@pytest.mark.parametrize(
    ("sql", "is_eager"),
    [
        ("SELECT region, sum(quantity), count(*) FROM sales JOIN shops USING (shop) GROUP BY 1", True),
        ("SELECT team, avg(quantity) FROM sales JOIN clerks USING (clerk) GROUP BY 1", True),
        (
            "SELECT shops.shop, count(*), count(quantity) FROM shops LEFT JOIN sales USING (shop) GROUP BY 1",
            True,
        ),
        ("SELECT region, sum(quantity * 1000) FROM sales JOIN shops USING (shop) GROUP BY 1", False),
        ("SELECT count(*) FROM sales JOIN picked USING (id)", False),
    ],
)
def test_rows_are_aggregated_before_a_join_where_that_is_safe_and_pays(sales, sql, is_eager):
    plan = checked_plan(sales, sql + " ORDER BY ALL")
    assert (plan.rindex("Aggregate") > plan.index(" join")) == is_eager, plan


def test_shifted_sums_share_their_aggregates_and_still_overflow(sales):
    sums = ", ".join(f"sum(quantity + {k})" for k in range(10))
    plan = checked_plan(sales, f"SELECT shop % 3, {sums}, sum(5 - quantity) FROM sales GROUP BY 1 ORDER BY 1")
    assert re.search("aggregates: .*", plan)[0].count(":=") == 4, plan
    with pytest.raises(thresher.OutOfRangeError):
        sales.execute(f"SELECT {sums}, sum(quantity + 2147483610) FROM sales")


def test_a_pivot_groups_by_its_cells(sales):
    plan = checked_plan(
        sales, "PIVOT sales ON quantity USING sum(id), count(*) GROUP BY clerk ORDER BY clerk"
    )
    assert plan.count("Aggregate") == 2, plan


def test_a_filtered_aggregate_fails_only_on_its_own_rows(sales):
    cells = ", ".join(f"sum(100 // (shop - 20)::UTINYINT) FILTER (shop = {k})" for k in range(21, 40))
    assert checked_plan(sales, f"SELECT {cells}, count(*) FROM sales").count("Aggregate") == 2


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT DISTINCT ON (shop) id FROM sales ORDER BY shop, weight DESC",
        """SELECT id FROM sales
        QUALIFY rank() OVER (PARTITION BY clerk ORDER BY nullif(id % 1009, 3) NULLS FIRST) <= 3 ORDER BY 1""",
        """SELECT id FROM shops, LATERAL (FROM sales WHERE sales.shop = shops.shop ORDER BY sold LIMIT 2)
        ORDER BY 1""",
    ],
)
def test_the_top_rows_of_each_group_are_found_before_any_sort(sales, sql):
    dropped = re.search(r"dropped before sorting: (\d+)", checked_plan(sales, sql))
    assert int(dropped[1]) > 350_000


def test_paths_share_one_parse(sales):
    documents = "(SELECT to_json({'a': id, 'b': [code]})::VARCHAR AS d FROM sales WHERE id < 50 ORDER BY id)"
    plan = checked_plan(sales, f"SELECT d ->> 'a', d ->> '$.b[0]', d ->> 'c', d -> 'b' FROM {documents}")
    assert plan.count("list_extract(json_extract_string(") == 3, plan


def test_a_recursion_builds_what_does_not_change_once(sales):
    plan = checked_plan(
        sales,
        """WITH RECURSIVE r(id, n) AS (SELECT 1::BIGINT, 0
        UNION ALL SELECT (id * 3 + shop) % 400000, n + 1 FROM r JOIN sales USING (id) WHERE n < 50) FROM r""",
    )
    assert "kept between rounds" in plan


def test_totals_of_partitions_need_no_sort(sales):
    shares = """SELECT id - avg(id) OVER w AS d, count(*) OVER w AS n
        FROM sales WINDOW w AS (PARTITION BY quantity)"""
    assert "Window" not in checked_plan(sales, f"SELECT max(d), sum(n) FROM ({shares})")


@pytest.mark.parametrize(
    ("source", "order"),
    [
        ("sales", "quantity DESC"),
        ("sales", "hash(id) % 1000"),
        ("sales JOIN shops USING (shop) WHERE region < 'region 3'", "-weight"),
        ("sales LEFT JOIN clerks ON team = quantity AND sales.clerk = clerks.clerk", "team, shop"),
        ("'{file}'", "quantity NULLS FIRST"),
    ],
)
def test_a_top_n_reads_what_it_only_carries_afterwards(sales, tmp_path, source, order):
    file = tmp_path / "sales.parquet"
    sales.execute(f"COPY sales TO '{file}' (ROW_GROUP_SIZE 30000)")
    sql = f"SELECT upper(code), sold FROM {source.format(file=file)} ORDER BY {order} LIMIT 7 OFFSET 2"
    plan = checked_plan(sales, sql)
    assert "runtime filter on row id" in plan, plan
    assert plan.index("upper(") < plan.index("Top-N"), plan


def test_groups_are_found_by_the_rows_of_a_build_side(sales):
    sql = """SELECT sales.clerk, team, sum(quantity * 2) FROM sales JOIN clerks USING (clerk)
    GROUP BY ALL ORDER BY ALL"""
    with sales.session() as plain:
        plain.execute("SET debug_disabled_passes = 'group_joins'")
        keys = [
            re.findall("keys: .*", each)[1] for each in (checked_plan(sales, sql), checked_plan(plain, sql))
        ]
    assert keys[0] != keys[1]


def test_distinct_aggregates_share_one_pass(sales):
    measures = "count(DISTINCT clerk), sum(DISTINCT quantity), max(code), list(id)[3]"
    plan = checked_plan(sales, f"SELECT shop % 7, {measures} FROM sales GROUP BY 1 ORDER BY 1")
    assert ", streamed" in plan, plan
    assert plan.count("Scan sales") == 1


@pytest.mark.parametrize("keys", ["bill", "shop % 2, bill", "mixed", "gaps"])
def test_clustered_groups_end_with_their_morsel(sales, keys):
    with sales.session() as con:
        con.execute("""SET debug_row_group_size = 10000;
            CREATE TEMP TABLE lines AS SELECT id // 3 AS bill, id // 10000 * 10000 + id * 7 % 5003 AS mixed,
                if(id % 11 = 0, NULL, -id // 4) AS gaps, shop, quantity FROM sales""")
        sql = f"SELECT {keys}, sum(quantity), count(*) FROM lines WHERE shop > 9 GROUP BY ALL ORDER BY ALL"
        [(_, plan)] = con.execute(f"EXPLAIN ANALYZE {sql}").fetchall()
        assert int(re.search(r"finished within a morsel: (\d+)", plan)[1]) > 90_000
        rows = con.execute(sql).fetchall()
        assert rows == con.execute(f"SET debug_disabled_passes = 'clustered_groups'; {sql}").fetchall()


@pytest.mark.parametrize(("parts", "is_partitioned"), [(500, False), (8_000_000, True)])
@pytest.mark.parametrize("test", ["EXISTS", "NOT EXISTS", "id % 50 = 0 OR EXISTS"])
def test_clustered_groups_pass_through_a_join_that_only_filters(test, parts, is_partitioned):
    with thresher.connect(threads=2, memory_limit="200MB") as con:
        con.execute("""SET debug_row_group_size = 10000; SET debug_build_side = 'right';
            CREATE TABLE lines AS SELECT i AS id, i // 4 AS bill, i % 1000 AS part FROM range(600000) r(i)""")
        sql = f"""SELECT bill, sum(id) FROM lines
            WHERE {test} (FROM range({parts}) r(number) WHERE hash(2 * number) = hash(part))
            GROUP BY ALL ORDER BY ALL"""
        [(_, plan)] = con.execute(f"EXPLAIN ANALYZE {sql}").fetchall()
        finished = int(re.search(r"finished within a morsel: (\d+)", plan)[1])
        assert bool(re.search(r"method: \d+ partitions", plan)) == is_partitioned, plan
        assert finished == 0 if is_partitioned else finished > 149_000
        first = 1 if test == "NOT EXISTS" else 0
        assert con.execute(sql).fetchall() == [(bill, 8 * bill + 2 * first + 2) for bill in range(150_000)]


def test_keys_that_follow_from_a_unique_one_are_read_after_a_top_n(sales):
    sql = """SELECT s.id, s.code, s.clerk, count(*) AS n
    FROM sales s JOIN sales t ON s.id = t.id // (1 + t.quantity)
    GROUP BY ALL ORDER BY n DESC, s.id LIMIT 5"""
    assert "code" not in re.search(r"Aggregate.*?(keys: [^\n]*)", checked_plan(sales, sql), re.DOTALL)[1]


@pytest.mark.parametrize(
    ("sql", "node", "is_dropped"),
    [
        ("SELECT code FROM sales WHERE shop = 3 ORDER BY id, shop DESC", "Sort", True),
        ("SELECT code FROM sales WHERE shop = 3 ORDER BY sold LIMIT 9 OFFSET 500", "Top-N", True),
        ("SELECT code FROM sales WHERE shop = 3 ORDER BY id DESC", "Sort", False),
        ("SELECT code FROM sales WHERE shop = 3 ORDER BY clerk", "Sort", False),
        ("SELECT DISTINCT id, shop FROM sales WHERE id < 90 ORDER BY ALL", "Aggregate", True),
    ],
)
def test_a_tables_order_is_used(sales, sql, node, is_dropped):
    assert (node not in checked_plan(sales, sql)) == is_dropped


def test_a_top_n_starts_with_the_best_morsel(sales):
    plan = checked_plan(sales, "SELECT weight FROM sales WHERE shop > 5 ORDER BY weight DESC LIMIT 3")
    assert int(re.search(r"row groups: 40, pruned: (\d+)", plan)[1]) > 0


def test_a_dimension_filters_a_later_build(sales):
    sql = """SELECT count(*), sum(total) FROM sales JOIN shops USING (shop)
    LEFT JOIN (SELECT shop, sum(id) AS total FROM sales GROUP BY shop) USING (shop)
    WHERE region = 'region 1'"""
    with sales.session() as con:
        con.execute(
            "SET debug_disabled_passes = 'join_order,eager_aggregation'; SET debug_build_side = 'right'"
        )
        assert checked_plan(con, sql).count("runtime filter on shop") == 2


def test_a_filter_that_decides_a_join_tests_every_row(sales):
    sql = "SELECT count(*), sum(id * 2) FROM sales JOIN shops USING (shop) WHERE shops.shop % 100 > 0"
    assert "decided by its filter" in checked_plan(sales, sql)


def test_an_index_is_kept_until_its_table_changes(con):
    con.execute("""CREATE TABLE facts AS SELECT 'key ' || i % 60 AS k, i FROM range(9000) r(i);
        CREATE TABLE names AS
        SELECT 'key ' || i AS k, 'a name that is long ' || i AS name FROM range(50) r(i)""")
    sql = "SELECT i, name FROM facts LEFT JOIN names USING (k) ORDER BY ALL"
    for change in [
        "UPDATE names SET name = k",
        "DELETE FROM names WHERE k = 'key 7'",
        "INSERT INTO names FROM names",
    ]:
        assert "kept with the table" not in con.execute(f"EXPLAIN ANALYZE {sql}").fetchall()[0][1]
        assert "kept with the table" in checked_plan(con, sql)
        con.execute(change)
    checked_plan(con, sql)


@pytest.mark.parametrize(
    "source",
    [
        "(UNPIVOT sales ON id, shop, quantity)",
        "sales UNPIVOT INCLUDE NULLS (value FOR name IN (shop, quantity))",
        "(SELECT clerk AS name, unnest([shop, 7, NULL, quantity + 1]) AS value FROM sales)",
    ],
)
def test_a_list_that_is_written_out_is_not_built(sales, source):
    assert "Expand" in checked_plan(
        sales, f"SELECT name, sum(value), count(*) FROM {source} GROUP BY 1 ORDER BY 1"
    )
    assert "Expand" not in checked_plan(sales, f"SELECT list(value)[:9] FROM {source}")


@pytest.mark.parametrize("key", ["upper(s.code) = upper(p.code)", "year(s.sold) = 2010 + p.id"])
def test_a_computed_key_filters_its_scan(sales, key):
    plan = checked_plan(
        sales, f"SELECT count(*), max(clerk) FROM sales s JOIN picked p ON {key} WHERE shop > 9"
    )
    assert int(re.search(r"runtime filter on \w+ .*removed (\d+)", plan)[1]) > 300_000, plan


def test_clustered_groups_keep_to_the_memory_limit():
    with thresher.connect(threads=2, memory_limit="32MB") as con:
        con.execute("CREATE TABLE t AS SELECT i AS id, i % 1000 AS v FROM range(250000) r(i)")
        sums = ", ".join(f"sum(v * {k}) AS s{k}" for k in range(12))
        total = " + ".join(f"max(s{k})" for k in range(12))
        sql = f"SELECT count(*), {total} FROM (SELECT {sums} FROM t GROUP BY id)"
        assert con.execute(sql).fetchall() == [(250000, 999 * 66)]
