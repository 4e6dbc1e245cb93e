foreach(library brotlidec brotlienc deflate lz4 snappy xxhash z zip zstd)
  find_library(${library}_LIBRARY ${library} REQUIRED)
  target_link_libraries(thresher_formats PRIVATE ${${library}_LIBRARY})
endforeach()
