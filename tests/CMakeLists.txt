find_package(GTest REQUIRED)

file(GLOB unit_test_sources CONFIGURE_DEPENDS cpp/*.cpp)
if(unit_test_sources)
  add_executable(unit_tests ${unit_test_sources})
  target_link_libraries(unit_tests PRIVATE Thresher::engine GTest::gtest_main)
  set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON)
  include(cpp/dependencies.cmake OPTIONAL)
endif()

add_executable(sqllogictest sqllogictest/main.cpp sqllogictest/mutations.cpp sqllogictest/script.cpp)
target_link_libraries(sqllogictest PRIVATE Thresher::engine)
set_target_properties(sqllogictest PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(file_fuzzer file_fuzzer/main.cpp)
target_link_libraries(file_fuzzer PRIVATE thresher_lake)
set_target_properties(file_fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
