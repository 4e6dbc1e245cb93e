target_link_libraries(thresher_storage PRIVATE ${xxhash_LIBRARY} ${zstd_LIBRARY})
