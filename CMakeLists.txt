cmake_minimum_required(VERSION 3.25)
project(Thresher VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # Wider instruction sets are chosen at run time, in the kernels layer.
  add_compile_options(-march=x86-64-v2)
endif()

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)

# One static library per folder of src/. Each links the layer below it, so the order here is the rank.
set(layer_below Threads::Threads fmt::fmt)
foreach(layer base types vector kernels functions expr io syntax plan binder optimizer exec api)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${layer}/*.cpp)
  if(sources)
    add_library(thresher_${layer} STATIC ${sources})
    target_include_directories(thresher_${layer} PUBLIC src)
    target_link_libraries(thresher_${layer} PUBLIC ${layer_below})
    set(layer_below thresher_${layer})
    include(src/${layer}/dependencies.cmake OPTIONAL)
  endif()
endforeach()
