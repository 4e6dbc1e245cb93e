# Objects, so that the shared library and the Python module both keep the driver's entry point.
add_library(thresher_adbc OBJECT client.cpp client_statement.cpp driver.cpp metadata.cpp)
target_link_libraries(thresher_adbc PRIVATE Thresher::engine)
target_compile_definitions(thresher_adbc PRIVATE THRESHER_VERSION="${PROJECT_VERSION}")
set_target_properties(thresher_adbc PROPERTIES UNITY_BUILD ON)
