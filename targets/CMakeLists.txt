# What needs no socket, process or clock, and so can be unit-tested and fuzzed.
file(GLOB parts CONFIGURE_DEPENDS parts/*.cpp)
add_library(target-parts STATIC ${parts})
target_include_directories(target-parts PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(target-parts PUBLIC text)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${parts})
add_executable(stopdrill-target ${sources})
target_link_libraries(stopdrill-target PRIVATE target-parts os CLI11::CLI11 Threads::Threads)
