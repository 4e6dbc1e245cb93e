execute_process(
  COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# With nanobind's runtime in a package of its own, one module serves Python 3.11 and every later version.
file(GLOB module_sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(_engine BACKEND_MODULE nanobind_backend STABLE_ABI_VERSION 3.11 NB_SUPPRESS_WARNINGS NOMINSIZE NOSTRIP
  ${module_sources})
target_link_libraries(_engine PRIVATE thresher_adbc Thresher::engine)
target_compile_definitions(_engine PRIVATE THRESHER_VERSION="${PROJECT_VERSION}")
# A driver and its workers must come from the same sources, which the version alone does not tell.
file(GLOB_RECURSE engine_sources ${PROJECT_SOURCE_DIR}/src/*.cpp ${PROJECT_SOURCE_DIR}/src/*.h)
foreach(source IN LISTS engine_sources)
  file(SHA1 ${source} source_digest)
  string(SHA1 engine_digest "${engine_digest}${source_digest}")
endforeach()
string(SUBSTRING ${engine_digest} 0 10 engine_digest)
set_property(SOURCE python_cluster.cpp PROPERTY COMPILE_DEFINITIONS THRESHER_SOURCES="${engine_digest}")

if(SKBUILD)
  install(TARGETS _engine DESTINATION thresher)
else()
  # Python would prefer a module that was built for its own version.
  install(CODE "file(REMOVE \"\${CMAKE_INSTALL_PREFIX}/${THRESHER_SITE_PACKAGES}/thresher/_engine.${Python_SOABI}.so\")")
  install(TARGETS _engine DESTINATION ${THRESHER_SITE_PACKAGES}/thresher)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/python/ DESTINATION ${THRESHER_SITE_PACKAGES}
    PATTERN __pycache__ EXCLUDE)
  install(CODE "execute_process(COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/write_metadata.py
    \"\${CMAKE_INSTALL_PREFIX}/${THRESHER_SITE_PACKAGES}\" COMMAND_ERROR_IS_FATAL ANY)")
endif()
