find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
target_link_libraries(thresher_syntax PRIVATE ${UTF8PROC_LIBRARY})
