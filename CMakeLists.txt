cmake_minimum_required(VERSION 3.22)
file(STRINGS cmd/zetest/version.go version_line REGEX "^const version = ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(zetest VERSION ${version} LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
option(ZETEST_TESTS "Build the fault driver and the drivers' tests, which link to the loader" ON)
enable_testing()

# Go decides for itself what is out of date.
find_program(GO go REQUIRED)
add_custom_target(zetest ALL
  COMMAND ${GO} build -trimpath -o ${CMAKE_BINARY_DIR}/bin/zetest ./cmd/zetest
  BYPRODUCTS ${CMAKE_BINARY_DIR}/bin/zetest
  WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}
  VERBATIM)

# Not part of a normal build: the modules are committed, so that users need no clang.
add_custom_target(kernels
  COMMAND ${CMAKE_COMMAND} -DOUT=${CMAKE_SOURCE_DIR}/kernels/spv -P ${CMAKE_SOURCE_DIR}/kernels/compile.cmake
  COMMAND ${CMAKE_COMMAND} -DFROM=${CMAKE_SOURCE_DIR}/kernels/cases -DOUT=${CMAKE_SOURCE_DIR}/kernels/cases
    -P ${CMAKE_SOURCE_DIR}/kernels/compile.cmake
  VERBATIM)

add_subdirectory(ze/opencl-driver)
add_subdirectory(ze/simulator)
if(ZETEST_TESTS)
  add_subdirectory(ze/fault-driver)
endif()
include(scripts/packaging/package.cmake)
