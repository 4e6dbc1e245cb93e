# The reference that our Snappy decoder is fuzzed against.
find_package(Snappy REQUIRED)
target_link_libraries(unit_tests PRIVATE Snappy::snappy)
