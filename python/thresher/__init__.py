"""Thresher, an analytical query engine: DataFrames and SQL over files and Arrow data.

import thresher as th

orders = th.read_parquet("orders/*.parquet")
orders.group_by("country").agg(th.col("total").sum()).show()
th.sql("SELECT count(*) FROM orders").show()
"""

from thresher import selectors
from thresher._connection import Connection, connect, default_connection
from thresher._dataframe import DataFrame, GroupBy, concat, select
from thresher._engine import version as __version__
from thresher._expr import Expr, col, lit
from thresher._functions import all as all
from thresher._functions import any as any
from thresher._functions import (
    approx_n_unique,
    arctan2,
    arg_sort_by,
    arg_where,
    call,
    coalesce,
    concat_str,
    corr,
    count,
    cov,
    cum_count,
    cum_sum,
    element,
    exclude,
    field,
    first,
    head,
    implode,
    last,
    mean,
    median,
    n_unique,
    nth,
    quantile,
    row_index,
    sql_expr,
    std,
    struct,
    tail,
    var,
    when,
)
from thresher._functions import len as len
from thresher._functions import max as max
from thresher._functions import min as min
from thresher._functions import sum as sum
from thresher._hashing import hash_rows, partition
from thresher._horizontal import (
    all_horizontal,
    any_horizontal,
    concat_list,
    fold,
    max_horizontal,
    mean_horizontal,
    min_horizontal,
    reduce,
    sum_horizontal,
)
from thresher._horizontal import format as format
from thresher._left_out import explain_missing as _explain_missing
from thresher._ranges import (
    arange,
    date_range,
    date_ranges,
    datetime_range,
    datetime_ranges,
    duration,
    from_epoch,
    int_range,
    int_ranges,
    repeat,
)
from thresher._ranges import date as date
from thresher._ranges import datetime as datetime
from thresher._ranges import time as time
from thresher._result import Result
from thresher._types import (
    Array,
    Boolean,
    Categorical,
    Datetime,
    Duration,
    Field,
    Float32,
    Float64,
    Int8,
    Int16,
    Int32,
    Int64,
    Int128,
    Schema,
    String,
    Struct,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    UInt128,
    Utf8,
)
from thresher._types import Decimal as Decimal
from thresher._types import Enum as Enum
from thresher._types import List as List
from thresher._udf import Function, udf
from thresher.dbapi import (
    BINARY,
    DATETIME,
    NUMBER,
    ROWID,
    STRING,
    Binary,
    Cursor,
    Date,
    DateFromTicks,
    Time,
    TimeFromTicks,
    Timestamp,
    TimestampFromTicks,
    apilevel,
    paramstyle,
    threadsafety,
)
from thresher.errors import (
    BinderError,
    CatalogError,
    ClusterError,
    ConstraintError,
    ConversionError,
    DatabaseError,
    DataError,
    Error,
    FileError,
    IntegrityError,
    InterfaceError,
    InternalError,
    InterruptError,
    InvalidInputError,
    NotSupportedError,
    OperationalError,
    OutOfMemoryError,
    OutOfRangeError,
    ParserError,
    ProgrammingError,
    TransactionError,
)
from thresher.errors import Warning as Warning

# Other names of `DataFrame`.
Relation = LazyFrame = DataFrame
from_dict = from_dicts = from_records = DataFrame

execute = default_connection().execute
executemany = default_connection().executemany
register = default_connection().register
sql = default_connection().sql
table = default_connection().table
read_parquet = default_connection().read_parquet
read_csv = default_connection().read_csv
read_json = default_connection().read_json
read_arrow = default_connection().read_arrow
read_avro = default_connection().read_avro
read_xlsx = default_connection().read_xlsx
read_excel = default_connection().read_excel
read_delta = default_connection().read_delta
read_iceberg = default_connection().read_iceberg
from_arrow = default_connection().from_arrow
from_pandas = default_connection().from_pandas
from_pydict = default_connection().from_pydict

# The names that Polars and DuckDB also have for them.
query = sql
scan_parquet = read_parquet
scan_csv = read_csv
scan_delta = read_delta
scan_iceberg = read_iceberg
scan_ndjson = read_ndjson = read_json
scan_ipc = read_ipc = read_ipc_stream = read_arrow

globals()["__getattr__"] = _explain_missing("thresher")

# This omits `all`, `len`, `date`, `Decimal` and others with which a star import would shadow Python's own.
__all__ = [
    "BINARY",
    "DATETIME",
    "NUMBER",
    "ROWID",
    "STRING",
    "Array",
    "Binary",
    "BinderError",
    "Boolean",
    "CatalogError",
    "Categorical",
    "ClusterError",
    "Connection",
    "ConstraintError",
    "ConversionError",
    "Cursor",
    "DataError",
    "DataFrame",
    "DatabaseError",
    "Date",
    "DateFromTicks",
    "Datetime",
    "Duration",
    "Error",
    "Expr",
    "Field",
    "FileError",
    "Float32",
    "Float64",
    "Function",
    "GroupBy",
    "Int8",
    "Int16",
    "Int32",
    "Int64",
    "Int128",
    "IntegrityError",
    "InterfaceError",
    "InternalError",
    "InterruptError",
    "InvalidInputError",
    "LazyFrame",
    "NotSupportedError",
    "OperationalError",
    "OutOfMemoryError",
    "OutOfRangeError",
    "ParserError",
    "ProgrammingError",
    "Relation",
    "Result",
    "Schema",
    "String",
    "Struct",
    "Time",
    "TimeFromTicks",
    "Timestamp",
    "TimestampFromTicks",
    "TransactionError",
    "UInt8",
    "UInt16",
    "UInt32",
    "UInt64",
    "UInt128",
    "Utf8",
    "__version__",
    "all_horizontal",
    "any_horizontal",
    "apilevel",
    "approx_n_unique",
    "arange",
    "arctan2",
    "arg_sort_by",
    "arg_where",
    "call",
    "coalesce",
    "col",
    "concat",
    "concat_list",
    "concat_str",
    "connect",
    "corr",
    "count",
    "cov",
    "cum_count",
    "cum_sum",
    "date_range",
    "date_ranges",
    "datetime_range",
    "datetime_ranges",
    "default_connection",
    "duration",
    "element",
    "exclude",
    "execute",
    "executemany",
    "field",
    "first",
    "fold",
    "from_arrow",
    "from_dict",
    "from_dicts",
    "from_epoch",
    "from_pandas",
    "from_pydict",
    "from_records",
    "hash_rows",
    "head",
    "implode",
    "int_range",
    "int_ranges",
    "last",
    "lit",
    "max_horizontal",
    "mean",
    "mean_horizontal",
    "median",
    "min_horizontal",
    "n_unique",
    "nth",
    "paramstyle",
    "partition",
    "quantile",
    "query",
    "read_arrow",
    "read_avro",
    "read_csv",
    "read_delta",
    "read_excel",
    "read_iceberg",
    "read_ipc",
    "read_ipc_stream",
    "read_json",
    "read_ndjson",
    "read_parquet",
    "read_xlsx",
    "reduce",
    "register",
    "repeat",
    "row_index",
    "scan_csv",
    "scan_delta",
    "scan_iceberg",
    "scan_ipc",
    "scan_ndjson",
    "scan_parquet",
    "select",
    "selectors",
    "sql",
    "sql_expr",
    "std",
    "struct",
    "sum_horizontal",
    "table",
    "tail",
    "threadsafety",
    "udf",
    "var",
    "when",
]
