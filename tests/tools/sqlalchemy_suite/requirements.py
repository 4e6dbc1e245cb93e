"""What the dialect declares to SQLAlchemy's suite, where that differs from the suite's defaults."""

import sqlalchemy as sa
from sqlalchemy.testing import exclusions, provision
from sqlalchemy.testing.requirements import SuiteRequirements

SUPPORTED = """
    ctes ctes_with_update_delete window_functions intersect except_ tuple_in tuple_in_w_empty views
    view_column_reflection view_reflection temporary_views temp_table_names has_temp_table comment_reflection
    check_constraint_reflection autocommit isolation_level boolean_col_expressions nullsordering json_type
    array_type uuid_data_type datetime_interval datetime_timezone datetime_historic date_historic
    timestamp_microseconds datetime_literals precision_numerics_many_significant_digits
    precision_numerics_retains_significant_digits precision_numerics_enotation_large infinity_floats
    update_from delete_from table_value_constructor regexp_match regexp_replace mod_operator_as_percent_sign
    supports_bitwise_and supports_bitwise_or supports_bitwise_not supports_bitwise_shift table_ddl_if_exists
    index_ddl_if_exists fetch_first fetch_no_order_by unicode_ddl percent_schema_names supports_distinct_on
    reflects_pk_names server_defaults expression_server_defaults schema_create_delete
    order_by_label_with_expression
"""
UNSUPPORTED = {
    "reflect_tables_no_columns": "a table has a column",
}

Requirements = type(
    "Requirements",
    (SuiteRequirements,),
    {name: property(lambda _: exclusions.open()) for name in SUPPORTED.split()}
    | {
        name: property(lambda _, reason=reason: exclusions.closed(reason))
        for name, reason in UNSUPPORTED.items()
    }
    | {
        "get_isolation_levels": lambda *_: {
            "default": "REPEATABLE READ",
            "supported": ["REPEATABLE READ", "AUTOCOMMIT"],
        }
    },
)


@provision.temp_table_keyword_args.for_db("thresher")
def temporary_prefix(config, engine):
    return {"prefixes": ["TEMPORARY"]}


@sa.event.listens_for(sa.pool.Pool, "connect")
def create_schemas(connection, record):
    connection.execute("CREATE SCHEMA IF NOT EXISTS test_schema; CREATE SCHEMA IF NOT EXISTS test_schema_2")
