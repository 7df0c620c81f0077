cmake_minimum_required(VERSION 3.16)
project(counter C)
find_package(Threads REQUIRED)

add_library(counter SHARED counter.c)
target_link_libraries(counter PUBLIC Threads::Threads)
add_executable(selftest selftest.c)
target_link_libraries(selftest counter)

enable_testing()
add_test(NAME selftest COMMAND selftest)
