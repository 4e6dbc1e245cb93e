# The commit at which the build was configured. One small source has it, so that the others stay in the cache.
execute_process(COMMAND git rev-parse HEAD WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT commit)
  set(commit unknown)
endif()
set_source_files_properties(src/base/version.cpp PROPERTIES
  COMPILE_DEFINITIONS "THRESHER_VERSION=\"${PROJECT_VERSION}\";THRESHER_COMMIT=\"${commit}\"")
