include(../embed.cmake)

# files.inc lists every text as {"PATH", "CONTENTS"}. Only text_file.cpp includes it.
file(GLOB_RECURSE files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.txt *.go *.js *.py)
list(REMOVE_ITEM files CMakeLists.txt)
embed(advice ${files})
list(TRANSFORM files REPLACE ".+" "{\"\\0\",\n#include \"\\0.inc\"\n},\n")
list(JOIN files "" rows)
file(CONFIGURE OUTPUT files.inc CONTENT "@rows@" @ONLY)
