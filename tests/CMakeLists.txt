find_package(Catch2 REQUIRED)
include(Catch)

# Tests spend their time waiting, so they are compiled for a quick build.
add_compile_options(-O0)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test-support OBJECT ${support})
target_include_directories(test-support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test-support PUBLIC Catch2::Catch2 fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(test-support PUBLIC
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BINARY_DIR="${PROJECT_BINARY_DIR}")

# One program a folder: test-NAME, from NAME/*.cpp and the libraries given.
function(suite name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  if(sources)
    add_executable(test-${name} ${sources})
    set_target_properties(test-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(test-${name} PRIVATE test-support ${ARGN})
    catch_discover_tests(test-${name} TEST_PREFIX "${name}: "
      PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: " TIMEOUT 240)
  endif()
endfunction()

suite(text text)
suite(os os)
suite(scenario input)
suite(judge judge report drill)
suite(report report input)
suite(target target)
suite(traffic traffic)
suite(load load)
suite(plan plan)
suite(targets target-parts)
suite(fuzz target-parts)
suite(e2e os)
target_compile_definitions(test-e2e PRIVATE CMAKE_COMMAND="${CMAKE_COMMAND}")
add_dependencies(test-e2e stopdrill stopdrill-target manual)
