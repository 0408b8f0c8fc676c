cmake_minimum_required(VERSION 3.22)
project(stopdrill VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Proves whether a server or queue worker shuts down gracefully")

option(STOPDRILL_TESTS "Build the tests" ON)
option(STOPDRILL_WERROR "Treat compiler warnings as errors" OFF)
set(STOPDRILL_SANITIZE "" CACHE STRING "The sanitizers to build with: address,undefined or thread")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# The time goes to system calls; -O3 would only lengthen the build.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# Designated initializers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${STOPDRILL_WERROR}>:-Werror>)
if(STOPDRILL_SANITIZE)
  add_compile_options(-fsanitize=${STOPDRILL_SANITIZE} -fno-sanitize-recover=all)
  # GCC warns that ThreadSanitizer cannot follow Asio's fences. No Asio loop of the harness is shared by threads.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
  add_link_options(-fsanitize=${STOPDRILL_SANITIZE})
endif()

find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS filesystem)
# Process is a library of its own only in later versions.
find_package(boost_process ${Boost_VERSION} CONFIG QUIET EXACT)
find_package(CLI11 REQUIRED)
find_package(CURL REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(nghttp2 REQUIRED IMPORTED_TARGET libnghttp2)
pkg_check_modules(decoders REQUIRED IMPORTED_TARGET libbrotlidec libzstd)

add_subdirectory(harness)
add_subdirectory(targets)
if(STOPDRILL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
add_subdirectory(packaging)
