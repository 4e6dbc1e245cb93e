# The shared library behind include/thresher, and what find_package(Thresher) needs of it.

include(CMakePackageConfigHelpers)

# Symbols are hidden unless a public header shows them.
add_library(thresher SHARED $<TARGET_OBJECTS:thresher_api>)
target_link_libraries(thresher PRIVATE thresher_adbc thresher_api)
target_compile_features(thresher INTERFACE cxx_std_20)
set_target_properties(thresher PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

install(TARGETS thresher EXPORT Thresher LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(DIRECTORY include/thresher DESTINATION include)
install(EXPORT Thresher NAMESPACE Thresher:: FILE ThresherConfig.cmake DESTINATION lib/cmake/Thresher)
write_basic_package_version_file(ThresherConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/ThresherConfigVersion.cmake DESTINATION lib/cmake/Thresher)

# ADBC's driver managers find the library by this manifest, whose path must be absolute.
install(CODE "
  set(version ${PROJECT_VERSION})
  get_filename_component(prefix \"\${CMAKE_INSTALL_PREFIX}\" ABSOLUTE)
  set(library \"\${prefix}/lib/libthresher.so\")
  configure_file(\"${PROJECT_SOURCE_DIR}/cmake/adbc_manifest.toml.in\"
    \"\$ENV{DESTDIR}\${prefix}/etc/adbc/drivers/thresher.toml\" @ONLY)")
