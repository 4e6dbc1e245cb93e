# Build with: cmake -S examples/cpp -B build/example -DCMAKE_PREFIX_PATH=$PWD/.venv && cmake --build build/example
cmake_minimum_required(VERSION 3.25)
project(ThresherExample LANGUAGES CXX)

find_package(Thresher 0.1 REQUIRED)

add_executable(shard_orders shard_orders.cpp)
target_link_libraries(shard_orders PRIVATE Thresher::thresher)
