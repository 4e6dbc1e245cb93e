add_executable(time_hashes time_hashes.cpp)
target_link_libraries(time_hashes PRIVATE Thresher::engine Arrow::arrow)
set_target_properties(time_hashes PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
