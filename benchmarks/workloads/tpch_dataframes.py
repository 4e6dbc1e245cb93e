"""The 22 queries of TPC-H, written with DataFrames alone. Each is given a way to read a table by its name."""

from collections.abc import Callable
from datetime import date
from decimal import Decimal

import thresher as th
from thresher import DataFrame, Expr, col, when

Tables = Callable[[str], DataFrame]

DISCOUNTED_PRICE = col("l_extendedprice") * (1 - col("l_discount"))
REVENUE = DISCOUNTED_PRICE.sum().alias("revenue")


def within(column: str, first: date, end: date) -> Expr:
    return col(column).is_between(first, end, closed="left")


def nations_of(table: Tables, region: str) -> DataFrame:
    regions = table("region").filter(r_name=region)
    return table("nation").join(regions, left_on="n_regionkey", right_on="r_regionkey")


def suppliers_in(table: Tables, nations: DataFrame) -> DataFrame:
    return table("supplier").join(nations, left_on="s_nationkey", right_on="n_nationkey")


def customers_with_items(table: Tables) -> DataFrame:
    orders = table("customer").join(table("orders"), left_on="c_custkey", right_on="o_custkey")
    return orders.join(table("lineitem"), left_on="o_orderkey", right_on="l_orderkey")


def items_with_parts(table: Tables) -> DataFrame:
    return table("lineitem").join(table("part"), left_on="l_partkey", right_on="p_partkey")


def q1(table: Tables) -> DataFrame:
    return (
        table("lineitem")
        .filter(col("l_shipdate") <= date(1998, 9, 2))
        .group_by("l_returnflag", "l_linestatus")
        .agg(
            sum_qty=col("l_quantity").sum(),
            sum_base_price=col("l_extendedprice").sum(),
            sum_disc_price=DISCOUNTED_PRICE.sum(),
            sum_charge=(DISCOUNTED_PRICE * (1 + col("l_tax"))).sum(),
            avg_qty=col("l_quantity").mean(),
            avg_price=col("l_extendedprice").mean(),
            avg_disc=col("l_discount").mean(),
            count_order=th.len(),
        )
        .sort("l_returnflag", "l_linestatus")
    )


def q2(table: Tables) -> DataFrame:
    suppliers = suppliers_in(table, nations_of(table, "EUROPE"))
    offers = (
        table("part")
        .filter(col("p_type").str.ends_with("BRASS"), p_size=15)
        .join(table("partsupp"), left_on="p_partkey", right_on="ps_partkey")
        .join(suppliers, left_on="ps_suppkey", right_on="s_suppkey")
        .cache()
    )
    lowest = offers.group_by("p_partkey").agg(col("ps_supplycost").min())
    return (
        offers.join(lowest, on=["p_partkey", "ps_supplycost"])
        .select("s_acctbal", "s_name", "n_name", "p_partkey", "p_mfgr", "s_address", "s_phone", "s_comment")
        .sort(col("s_acctbal").desc(), "n_name", "s_name", "p_partkey")
        .limit(100)
    )


def q3(table: Tables) -> DataFrame:
    day = date(1995, 3, 15)
    return (
        customers_with_items(table)
        .filter(col("o_orderdate") < day, col("l_shipdate") > day, c_mktsegment="BUILDING")
        .group_by("l_orderkey", "o_orderdate", "o_shippriority")
        .agg(REVENUE)
        .select("l_orderkey", "revenue", "o_orderdate", "o_shippriority")
        .sort(col("revenue").desc(), "o_orderdate")
        .limit(10)
    )


def q4(table: Tables) -> DataFrame:
    late = table("lineitem").filter(col("l_commitdate") < col("l_receiptdate"))
    return (
        table("orders")
        .filter(within("o_orderdate", date(1993, 7, 1), date(1993, 10, 1)))
        .join(late, left_on="o_orderkey", right_on="l_orderkey", how="semi")
        .group_by("o_orderpriority")
        .len("order_count")
        .sort("o_orderpriority")
    )


def q5(table: Tables) -> DataFrame:
    suppliers = suppliers_in(table, nations_of(table, "ASIA"))
    return (
        customers_with_items(table)
        .join(suppliers, left_on=["l_suppkey", "c_nationkey"], right_on=["s_suppkey", "s_nationkey"])
        .filter(within("o_orderdate", date(1994, 1, 1), date(1995, 1, 1)))
        .group_by("n_name")
        .agg(REVENUE)
        .sort("revenue", descending=True)
    )


def q6(table: Tables) -> DataFrame:
    return (
        table("lineitem")
        .filter(
            within("l_shipdate", date(1994, 1, 1), date(1995, 1, 1)),
            col("l_discount").is_between(Decimal("0.05"), Decimal("0.07")),
            col("l_quantity") < 24,
        )
        .select(revenue=(col("l_extendedprice") * col("l_discount")).sum())
    )


def q7(table: Tables) -> DataFrame:
    def between(seller: str, buyer: str) -> Expr:
        return (col("n_name") == seller) & (col("n_name_right") == buyer)

    nations = table("nation")
    return (
        customers_with_items(table)
        .join(suppliers_in(table, nations), left_on="l_suppkey", right_on="s_suppkey")
        .join(nations, left_on="c_nationkey", right_on="n_nationkey")
        .filter(
            between("FRANCE", "GERMANY") | between("GERMANY", "FRANCE"),
            col("l_shipdate").is_between(date(1995, 1, 1), date(1996, 12, 31)),
        )
        .group_by(supp_nation="n_name", cust_nation="n_name_right", l_year=col("l_shipdate").dt.year())
        .agg(REVENUE)
        .sort("supp_nation", "cust_nation", "l_year")
    )


def q8(table: Tables) -> DataFrame:
    from_brazil = when(n_name="BRAZIL").then(DISCOUNTED_PRICE).otherwise(0)
    return (
        customers_with_items(table)
        .join(table("part"), left_on="l_partkey", right_on="p_partkey")
        .join(suppliers_in(table, table("nation")), left_on="l_suppkey", right_on="s_suppkey")
        .join(nations_of(table, "AMERICA"), left_on="c_nationkey", right_on="n_nationkey")
        .filter(
            col("o_orderdate").is_between(date(1995, 1, 1), date(1996, 12, 31)),
            p_type="ECONOMY ANODIZED STEEL",
        )
        .group_by(o_year=col("o_orderdate").dt.year())
        .agg(mkt_share=from_brazil.sum() / DISCOUNTED_PRICE.sum())
        .sort("o_year")
    )


def q9(table: Tables) -> DataFrame:
    return (
        items_with_parts(table)
        .join(table("partsupp"), left_on=["l_suppkey", "l_partkey"], right_on=["ps_suppkey", "ps_partkey"])
        .join(suppliers_in(table, table("nation")), left_on="l_suppkey", right_on="s_suppkey")
        .join(table("orders"), left_on="l_orderkey", right_on="o_orderkey")
        .filter(col("p_name").str.contains("green"))
        .group_by(nation="n_name", o_year=col("o_orderdate").dt.year())
        .agg(sum_profit=(DISCOUNTED_PRICE - col("ps_supplycost") * col("l_quantity")).sum())
        .sort("nation", "o_year", descending=[False, True])
    )


def q10(table: Tables) -> DataFrame:
    return (
        customers_with_items(table)
        .join(table("nation"), left_on="c_nationkey", right_on="n_nationkey")
        .filter(within("o_orderdate", date(1993, 10, 1), date(1994, 1, 1)), l_returnflag="R")
        .group_by("c_custkey", "c_name", "c_acctbal", "c_phone", "n_name", "c_address", "c_comment")
        .agg(REVENUE)
        .select("c_custkey", "c_name", "revenue", "c_acctbal", "n_name", "c_address", "c_phone", "c_comment")
        .sort("revenue", descending=True)
        .limit(20)
    )


def q11(table: Tables) -> DataFrame:
    suppliers = suppliers_in(table, table("nation").filter(n_name="GERMANY"))
    stock = table("partsupp").join(suppliers, left_on="ps_suppkey", right_on="s_suppkey")
    value = (col("ps_supplycost") * col("ps_availqty")).sum()
    return (
        stock.group_by("ps_partkey")
        .agg(value=value)
        .filter(col("value") > stock.select(value * Decimal("0.0001")).scalar())
        .sort("value", descending=True)
    )


def q12(table: Tables) -> DataFrame:
    is_urgent = col("o_orderpriority").is_in(["1-URGENT", "2-HIGH"])
    return (
        table("orders")
        .join(table("lineitem"), left_on="o_orderkey", right_on="l_orderkey")
        .filter(
            col("l_shipmode").is_in(["MAIL", "SHIP"]),
            col("l_commitdate") < col("l_receiptdate"),
            col("l_shipdate") < col("l_commitdate"),
            within("l_receiptdate", date(1994, 1, 1), date(1995, 1, 1)),
        )
        .group_by("l_shipmode")
        .agg(high_line_count=is_urgent.cast(int).sum(), low_line_count=(~is_urgent).cast(int).sum())
        .sort("l_shipmode")
    )


def q13(table: Tables) -> DataFrame:
    orders = table("orders").filter(~col("o_comment").str.like("%special%requests%"))
    return (
        table("customer")
        .join(orders, left_on="c_custkey", right_on="o_custkey", how="left")
        .group_by("c_custkey")
        .agg(c_count=col("o_orderkey").count())
        .group_by("c_count")
        .len("custdist")
        .sort("custdist", "c_count", descending=True)
    )


def q14(table: Tables) -> DataFrame:
    promoted = when(col("p_type").str.starts_with("PROMO")).then(DISCOUNTED_PRICE).otherwise(0)
    return (
        items_with_parts(table)
        .filter(within("l_shipdate", date(1995, 9, 1), date(1995, 10, 1)))
        .select(promo_revenue=100 * promoted.sum() / DISCOUNTED_PRICE.sum())
    )


def q15(table: Tables) -> DataFrame:
    revenues = (
        table("lineitem")
        .filter(within("l_shipdate", date(1996, 1, 1), date(1996, 4, 1)))
        .group_by("l_suppkey")
        .agg(total_revenue=REVENUE)
        .cache()
    )
    return (
        table("supplier")
        .join(revenues, left_on="s_suppkey", right_on="l_suppkey")
        .filter(col("total_revenue") == revenues.select(col("total_revenue").max()).scalar())
        .select("s_suppkey", "s_name", "s_address", "s_phone", "total_revenue")
        .sort("s_suppkey")
    )


def q16(table: Tables) -> DataFrame:
    criticised = table("supplier").filter(col("s_comment").str.like("%Customer%Complaints%"))
    return (
        table("partsupp")
        .join(table("part"), left_on="ps_partkey", right_on="p_partkey")
        .filter(
            col("p_brand") != "Brand#45",
            ~col("p_type").str.starts_with("MEDIUM POLISHED"),
            col("p_size").is_in([49, 14, 23, 45, 19, 3, 36, 9]),
        )
        .join(criticised, left_on="ps_suppkey", right_on="s_suppkey", how="anti")
        .group_by("p_brand", "p_type", "p_size")
        .agg(supplier_cnt=col("ps_suppkey").count_distinct())
        .sort(col("supplier_cnt").desc(), "p_brand", "p_type", "p_size")
    )


def q17(table: Tables) -> DataFrame:
    items = items_with_parts(table).filter(p_brand="Brand#23", p_container="MED BOX").cache()
    limits = items.group_by("p_partkey").agg(small=0.2 * col("l_quantity").mean())
    return (
        items.join(limits, on="p_partkey")
        .filter(col("l_quantity") < col("small"))
        .select(avg_yearly=col("l_extendedprice").sum() / 7)
    )


def q18(table: Tables) -> DataFrame:
    large = table("lineitem").group_by("l_orderkey").sum("l_quantity").filter(col("l_quantity") > 300)
    return (
        customers_with_items(table)
        .join(large, left_on="o_orderkey", right_on="l_orderkey", how="semi")
        .group_by("c_name", "c_custkey", "o_orderkey", "o_orderdate", "o_totalprice")
        .sum("l_quantity")
        .sort(col("o_totalprice").desc(), "o_orderdate")
        .limit(100)
    )


def q19(table: Tables) -> DataFrame:
    def offer(brand: str, containers: list[str], quantity: int, size: int) -> Expr:
        return (
            (col("p_brand") == brand)
            & col("p_container").is_in(containers)
            & col("l_quantity").is_between(quantity, quantity + 10)
            & col("p_size").is_between(1, size)
        )

    return (
        items_with_parts(table)
        .filter(
            col("l_shipmode").is_in(["AIR", "AIR REG"]),
            offer("Brand#12", ["SM CASE", "SM BOX", "SM PACK", "SM PKG"], 1, 5)
            | offer("Brand#23", ["MED BAG", "MED BOX", "MED PKG", "MED PACK"], 10, 10)
            | offer("Brand#34", ["LG CASE", "LG BOX", "LG PACK", "LG PKG"], 20, 15),
            l_shipinstruct="DELIVER IN PERSON",
        )
        .select(REVENUE)
    )


def q20(table: Tables) -> DataFrame:
    parts = table("part").filter(col("p_name").str.starts_with("forest"))
    shipped = (
        table("lineitem")
        .filter(within("l_shipdate", date(1994, 1, 1), date(1995, 1, 1)))
        .join(parts, left_on="l_partkey", right_on="p_partkey", how="semi")
        .group_by("l_partkey", "l_suppkey")
        .sum("l_quantity")
    )
    overstocked = (
        table("partsupp")
        .join(shipped, left_on=["ps_partkey", "ps_suppkey"], right_on=["l_partkey", "l_suppkey"])
        .filter(col("ps_availqty") > Decimal("0.5") * col("l_quantity"))
    )
    return (
        suppliers_in(table, table("nation").filter(n_name="CANADA"))
        .join(overstocked, left_on="s_suppkey", right_on="ps_suppkey", how="semi")
        .select("s_name", "s_address")
        .sort("s_name")
    )


def q21(table: Tables) -> DataFrame:
    items = table("lineitem")
    late = items.filter(col("l_receiptdate") > col("l_commitdate"))
    is_another = col("l_suppkey_right") != col("l_suppkey")
    return (
        suppliers_in(table, table("nation").filter(n_name="SAUDI ARABIA"))
        .join(late, left_on="s_suppkey", right_on="l_suppkey")
        .join(table("orders").filter(o_orderstatus="F"), left_on="l_orderkey", right_on="o_orderkey")
        .join(items, on="l_orderkey", where=is_another, how="semi")
        .join(late, on="l_orderkey", where=is_another, how="anti")
        .group_by("s_name")
        .len("numwait")
        .sort(col("numwait").desc(), "s_name")
        .limit(100)
    )


def q22(table: Tables) -> DataFrame:
    code = col("c_phone").str.slice(0, 2)
    customers = table("customer").filter(code.is_in(["13", "31", "23", "29", "30", "18", "17"]))
    average = customers.filter(col("c_acctbal") > 0).select(col("c_acctbal").mean())
    return (
        customers.filter(col("c_acctbal") > average.scalar())
        .join(table("orders"), left_on="c_custkey", right_on="o_custkey", how="anti")
        .group_by(cntrycode=code)
        .agg(numcust=th.len(), totacctbal=col("c_acctbal").sum())
        .sort("cntrycode")
    )


QUERIES: dict[int, Callable[[Tables], DataFrame]] = {
    number: globals()[f"q{number}"] for number in range(1, 23)
}
