cmake_minimum_required(VERSION 3.25)
include(cmake/compiler.cmake)
project(Thresher VERSION 0.1.0 LANGUAGES CXX)

option(THRESHER_BUILD_TESTS "Build the unit tests and the SQL script runner" ON)
option(THRESHER_BUILD_PYTHON "Build the Python module" ON)
set(THRESHER_SANITIZERS "" CACHE STRING "Value for -fsanitize, such as address,undefined")

include(cmake/toolchain.cmake)

# scripts/install_packages.sh lists the Debian packages of the libraries that are looked for here and in each
# layer's dependencies.cmake.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter OPTIONAL_COMPONENTS Development.Module)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)

# One static library per folder of src/. Each links the layer below it, so the order here is the rank,
# which scripts/check_layers.py enforces on includes.
set(THRESHER_LAYERS base types vector kernels functions expr scan stores formats storage lake syntax catalog plan
  binder optimizer exec cluster api)
set(layer_below Threads::Threads fmt::fmt)
foreach(layer IN LISTS THRESHER_LAYERS)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${layer}/*.cpp)
  if(sources)
    add_library(thresher_${layer} STATIC ${sources})
    target_include_directories(thresher_${layer} PUBLIC src include)
    target_link_libraries(thresher_${layer} PUBLIC ${layer_below})
    set(layer_below thresher_${layer})
    # Headers take most of a source's time, so eight sources are compiled as one. Highway includes each of its
    # sources once for every target, which rules that out.
    if(NOT layer STREQUAL "kernels")
      set_target_properties(thresher_${layer} PROPERTIES UNITY_BUILD ON)
    endif()
    include(src/${layer}/dependencies.cmake OPTIONAL)
  endif()
endforeach()
add_library(Thresher::engine ALIAS ${layer_below})

# Where the package is installed, relative to the prefix of an environment.
set(THRESHER_SITE_PACKAGES lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages)
add_subdirectory(src/adbc)
add_subdirectory(src/shell)
if(THRESHER_BUILD_PYTHON)
  add_subdirectory(src/bindings)
endif()
if(NOT SKBUILD)
  include(cmake/library.cmake)
endif()
if(THRESHER_BUILD_TESTS)
  include(cmake/test_arrow.cmake)
  add_subdirectory(tests)
  add_subdirectory(benchmarks/hashing)
endif()
