# Builds the first example against an installed libroomtone, both ways:
#   cmake -S backends/c/examples -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(roomtone-examples C)

find_package(roomtone 0.1 REQUIRED)

add_executable(room room.c)
target_link_libraries(room PRIVATE roomtone::roomtone)

add_executable(room-static room.c)
target_link_libraries(room-static PRIVATE roomtone::static)
