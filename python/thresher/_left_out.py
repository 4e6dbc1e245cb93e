"""The names of Polars that the package lacks, each with the nearest thing that it has."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar, NoReturn

from thresher.errors import NotSupportedError

#: For each owner of names: some of them, and what to use in their place.
LEFT_OUT: dict[str, dict[str, str]] = {
    "thresher": {
        "Series": "`DataFrame`, or `to_polars` for the values",
        "Float16 Map Null Object Unknown BaseExtension Extension DataType DataTypeExpr": (
            "the name of an SQL type, or `List`"
        ),
        "dtype_of self_dtype pipe_with_dtype get_extension_type register_extension_type "
        "unregister_extension_type get_index_type": "`DataFrame.schema`",
        "Categories StringCache enable_string_cache disable_string_cache using_string_cache": (
            "`String` or `Enum`, which need no cache"
        ),
        "CredentialProvider CredentialProviderAWS CredentialProviderAzure CredentialProviderFunction "
        "CredentialProviderFunctionReturn CredentialProviderGCP": "`Connection.register_credentials`",
        "Config CompatLevel Engine GPUEngine InMemoryEngine RemoteEngine StreamingEngine QueryOptFlags "
        "thread_pool_size": "the arguments of `connect`, and `SET`",
        "FileProviderArgs PartitionBy ScanCastOptions ParquetDecryptionProperties "
        "ParquetEncryptionProperties": "the keywords of `read_parquet` and `write_parquet`",
        "SQLContext Catalog": "`sql`, or a `Connection`",
        "exceptions": "`errors`",
        "build_info show_versions": "`__version__`",
        "api plugins defer map_batches map_groups": "`udf`",
        "collect_all collect_all_async explain_all": "`collect` or `explain` of each frame",
        "align_frames": "a full `join`",
        "merge_sorted union": "`concat`, and then `sort`",
        "business_day_count date_diff": '`call("date_diff", unit, start, end)`',
        "concat_arr list": "`concat_list`",
        "cum_fold cum_reduce cum_sum_horizontal": "`fold` or `sum_horizontal` for each column",
        "escape_regex": "`str.escape_regex`",
        "struct_with_fields": "`struct.with_fields`",
        "linear_space linear_spaces time_range time_ranges": "arithmetic on `int_range` or `int_ranges`",
        "ones zeros": "`repeat`",
        "rolling_corr rolling_cov": "`corr` or `cov`, and then `rolling`",
        "set_random_seed": "the `seed` of `sample`",
        "json_normalize": "`read_json` and `unnest`",
        "from_numpy from_repr from_torch": "`from_pydict`",
        "from_dataframe read_clipboard read_database read_database_uri "
        "read_ods scan_arrow_c_stream scan_database scan_external_reader scan_lance "
        "scan_pyarrow_dataset delete_iceberg": "another library, and `from_arrow`",
        "read_lines scan_lines": "`read_text` in SQL",
        "read_ipc_schema read_parquet_schema read_parquet_metadata": (
            "`DataFrame.schema`, or `parquet_metadata` in SQL"
        ),
    },
    "DataFrame": {
        "get_column get_columns to_series iter_columns": "`to_pydict` or `fetchnumpy`",
        "get_column_index": "`columns.index`",
        "drop_in_place extend insert_column replace_column match_to_schema map_columns": (
            "`select`, `with_columns` or `concat`, which give a new frame"
        ),
        "collect_async execute": "`collect`",
        "collect_batches iter_slices sink_batches": "`iter_batches`",
        "rechunk shrink_to_fit n_chunks flags estimated_size": "`collect`, which chooses the layout itself",
        "corr fold hash_rows max_horizontal mean_horizontal min_horizontal sum_horizontal": (
            "the function of the package that has this name"
        ),
        "is_duplicated is_unique product to_struct": "`select`, with `struct` or the method of `Expr`",
        "is_sorted": "`equals` of the sorted frame",
        "gather": "`with_row_index` and `join`",
        "map_batches map_rows": "`udf`",
        "pipe_with_schema": "`pipe` and `schema`",
        "merge_sorted": "`concat`, and then `sort`",
        "update": "`join` and `coalesce`",
        "upsample": "`date_range` and `join`",
        "to_dummies transpose unstack": "`pivot` or `unpivot`",
        "rows_by_key": "`partition_by` or `rows`",
        "glimpse inspect style to_init_repr": "`show`",
        "show_graph": "`explain` or `profile`",
        "plot to_jax to_torch": "`to_pandas` or `to_numpy`",
        "serialize deserialize from_lazyframe_resolver": "`create_view`",
        "remote": '`connect(runner="ray")`',
        "write_ipc_stream": "`COPY` with the format `arrows`",
        "write_avro write_clipboard write_database": "`to_arrow`, and another library",
    },
    "GroupBy": {
        "map_groups": "`agg`, and a `udf` of the lists",
    },
    "Expr": {
        "arr": "`list`",
        "cat to_physical reinterpret ext": "`cast`",
        "bin map": "`call`, with a function of blobs or maps",
        "meta inspect deserialize": "`DataFrame.explain`",
        "pipe_with_dtype lower_bound upper_bound": "`DataFrame.schema`",
        "append extend_constant": "`DataFrame.concat`",
        "sample shuffle": "`DataFrame.sample`",
        "reshape": "`implode` or `explode`",
        "approx_quantile": "`quantile`",
        "bin_intervals bin_quantiles bin_ranks qcut hist": '`cut`, or `call("ntile", n)`',
        "bitwise_count_ones bitwise_count_zeros bitwise_leading_ones bitwise_leading_zeros "
        "bitwise_trailing_ones bitwise_trailing_zeros": '`call("bit_count", x)`',
        "truncate truncdiv x_log_y": '`call("trunc", x)` or `log`',
        "erf erfc map_batches cumulative_eval rolling_map": "`udf`",
        "ewm_mean_by ewm_sum ewm_sum_by": "`ewm_mean`",
        "rolling_kurtosis rolling_skew": (
            '`call("kurtosis", x)` or `call("skewness", x)`, and then `rolling`'
        ),
        "rolling_rank rolling_rank_by": "`rank`",
        "is_sorted peak_max peak_min": "a comparison with `shift`",
        "rle": "`rle_id`",
        "search_sorted": "`DataFrame.join_asof`",
    },
    "Expr.str": {
        "extract_many find_many": "`extract_all` or `find`",
        "from_code_point": '`call("chr", x)`',
        "normalize": '`call("nfc_normalize", x)`',
    },
    "Expr.dt": {
        "add_business_days is_business_day": "`weekday`",
        "base_utc_offset dst_offset": '`strftime("%z")`',
        "cast_time_unit": "`cast` to a `Datetime` or a `Duration`",
    },
    "Expr.list": {
        "item sample": "`get`",
        "to_array to_map": '`cast`, or `call("map_from_entries", x)`',
    },
    "Expr.struct": {
        "eval": "`with_fields`",
    },
    "selectors": {
        "array": "`list`",
        "categorical": "`string` or `enum`",
    },
}


class LeftOutError(NotSupportedError, AttributeError):
    """It is an AttributeError too, so that `hasattr` is false."""


def explain_missing(owner: str) -> Callable[[str], NoReturn]:
    """A `__getattr__` for a module."""

    def fail(name: str) -> NoReturn:
        for names, advice in LEFT_OUT.get(owner, {}).items():
            if name in names.split():
                raise LeftOutError(f"Not supported: {owner}.{name}. Use {advice.replace('`', '')}")
        raise AttributeError(f"{owner} has no attribute {name!r}")

    return fail


class Explains:
    """Makes the error for a method that is left out say what to use."""

    _owner: ClassVar[str]

    # Type checkers would take any name for an attribute.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> NoReturn:
            explain_missing(self._owner)(name)
