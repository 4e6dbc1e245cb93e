# Snappy is the reference that our decoder is fuzzed against. Arrow builds the arrays that are hashed.
find_package(Snappy REQUIRED)
target_link_libraries(unit_tests PRIVATE Snappy::snappy Arrow::arrow)
