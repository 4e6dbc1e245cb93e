# libparquet exports another version of simdjson under the same names, so the one that we compile against comes first.
target_link_libraries(thresher_io PRIVATE simdjson::simdjson Arrow::parquet Arrow::arrow_s3)
