# Fails if a file in FOLDER includes a header from a folder that is not among ALLOWED.
# Usage: cmake -DFOLDER=path/to/os "-DALLOWED=os;text" -P check_includes.cmake
cmake_minimum_required(VERSION 3.22)
get_filename_component(root ${FOLDER} DIRECTORY)
file(GLOB_RECURSE files ${FOLDER}/*.cpp ${FOLDER}/*.hpp)
foreach(file IN LISTS files)
  file(STRINGS ${file} lines REGEX "^#include \"[^/\"]+/")
  foreach(line IN LISTS lines)
    string(REGEX REPLACE "^#include \"([^/]+)/.*" "\\1" used "${line}")
    if(IS_DIRECTORY ${root}/${used} AND NOT used IN_LIST ALLOWED)
      message(SEND_ERROR "${file} may not use ${used}/: ${line}")
    endif()
  endforeach()
endforeach()
