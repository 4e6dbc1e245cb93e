target_link_libraries(thresher_io PRIVATE Arrow::parquet)
