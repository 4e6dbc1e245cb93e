target_link_libraries(thresher_lake PRIVATE ${deflate_LIBRARY})
