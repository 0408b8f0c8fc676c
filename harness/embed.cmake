# Lets a target's sources `#include "FILE.inc"`, which is FOLDER/FILE as a string literal.
function(embed target folder)
  foreach(file IN LISTS ARGN)
    file(READ ${folder}/${file} text)
    file(CONFIGURE OUTPUT ${file}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${file})
  endforeach()
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
