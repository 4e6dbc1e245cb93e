# Defines Arrow::arrow, Arrow::arrow_s3 and Arrow::parquet from the libraries in the pyarrow wheel.

execute_process(
  COMMAND ${Python_EXECUTABLE} -c "import importlib.util as u; print(u.find_spec('pyarrow').submodule_search_locations[0])"
  OUTPUT_VARIABLE PYARROW_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

# Major and minor version, as in the libraries' names. pyproject.toml pins pyarrow to match.
set(ARROW_ABI 2700)

foreach(library arrow arrow_s3 parquet)
  set(file lib${library}.so.${ARROW_ABI})
  if(NOT EXISTS ${PYARROW_DIR}/${file})
    message(FATAL_ERROR "${PYARROW_DIR} has no ${file}: install the pyarrow that pyproject.toml names")
  endif()
  add_library(Arrow::${library} SHARED IMPORTED)
  set_target_properties(Arrow::${library} PROPERTIES
    IMPORTED_LOCATION ${PYARROW_DIR}/${file}
    IMPORTED_SONAME ${file}
    INTERFACE_INCLUDE_DIRECTORIES ${PYARROW_DIR}/include)
endforeach()
target_link_libraries(Arrow::parquet INTERFACE Arrow::arrow)
