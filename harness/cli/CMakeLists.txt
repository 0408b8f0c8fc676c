# The manual and the completions are generated from this too.
add_library(subcommands STATIC subcommands.cpp)
target_link_libraries(subcommands PUBLIC scenario)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/subcommands\\.cpp$")
add_executable(stopdrill ${sources})
target_link_libraries(stopdrill PRIVATE subcommands input plan report CLI11::CLI11)
target_compile_definitions(stopdrill PRIVATE STOPDRILL_VERSION="${PROJECT_VERSION}")

# CLI11 takes long to optimise, and runs once.
set_source_files_properties(arguments.cpp PROPERTIES COMPILE_OPTIONS -O0)
