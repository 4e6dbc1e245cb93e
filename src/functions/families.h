#pragma once

namespace thresher {

class FunctionTable;

// Each of these registers the scalar functions of one source file.

void add_arithmetic_functions(FunctionTable& table);
void add_bitwise_functions(FunctionTable& table);
void add_integer_functions(FunctionTable& table);
void add_math_functions(FunctionTable& table);
void add_rounding_functions(FunctionTable& table);

void add_string_functions(FunctionTable& table);
void add_substring_functions(FunctionTable& table);
void add_split_functions(FunctionTable& table);
void add_path_functions(FunctionTable& table);
void add_format_functions(FunctionTable& table);
void add_display_functions(FunctionTable& table);
void add_similarity_functions(FunctionTable& table);
void add_encoding_functions(FunctionTable& table);
void add_digest_functions(FunctionTable& table);
void add_like_functions(FunctionTable& table);
void add_regex_functions(FunctionTable& table);

void add_temporal_arithmetic_functions(FunctionTable& table);
void add_temporal_constructors(FunctionTable& table);
void add_date_part_functions(FunctionTable& table);
void add_epoch_functions(FunctionTable& table);
void add_truncation_functions(FunctionTable& table);
void add_difference_functions(FunctionTable& table);
void add_time_format_functions(FunctionTable& table);
void add_clock_functions(FunctionTable& table);

void add_list_functions(FunctionTable& table);
void add_list_combining_functions(FunctionTable& table);
void add_list_search_functions(FunctionTable& table);
void add_list_order_functions(FunctionTable& table);
void add_list_aggregate_functions(FunctionTable& table);
void add_series_functions(FunctionTable& table);
void add_distance_functions(FunctionTable& table);
void add_bin_functions(FunctionTable& table);
void add_map_functions(FunctionTable& table);
void add_struct_functions(FunctionTable& table);

void add_json_extraction_functions(FunctionTable& table);
void add_json_document_functions(FunctionTable& table);
void add_json_editing_functions(FunctionTable& table);
void add_json_walking_functions(FunctionTable& table);
void add_json_creation_functions(FunctionTable& table);

void add_unsigned_huge_functions(FunctionTable& table);
void add_zoned_time_functions(FunctionTable& table);
void add_bit_string_functions(FunctionTable& table);
void add_variant_functions(FunctionTable& table);
void add_comparison_key(FunctionTable& table);
void add_partition_key(FunctionTable& table);
void add_enum_functions(FunctionTable& table);
void add_extreme_functions(FunctionTable& table);
void add_hash_function(FunctionTable& table);
void add_volatile_functions(FunctionTable& table);

}  // namespace thresher
