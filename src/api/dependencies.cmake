target_link_libraries(thresher_api PRIVATE ${UTF8PROC_LIBRARY})
