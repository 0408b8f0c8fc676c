include(GNUInstallDirs)

# Writes the manual and the completions from the option table. It is not installed.
add_executable(generate main.cpp manual.cpp completion.cpp)
target_link_libraries(generate PRIVATE subcommands)
target_compile_definitions(generate PRIVATE STOPDRILL_VERSION="${PROJECT_VERSION}")
target_compile_options(generate PRIVATE -O0)
set(here ${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(generate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${here})

set(generated ${here}/options.md ${here}/stopdrill.1 ${here}/stopdrill.bash ${here}/_stopdrill)
add_custom_command(OUTPUT ${generated} COMMAND generate ${here} DEPENDS generate)
add_custom_target(manual ALL DEPENDS ${generated})

set(committed ${PROJECT_SOURCE_DIR}/docs/options.md)
add_custom_target(update-options-page COMMAND ${CMAKE_COMMAND} -E copy ${here}/options.md ${committed})
add_dependencies(update-options-page manual)
if(STOPDRILL_TESTS)
  add_test(NAME "packaging: docs/options.md is current (else build update-options-page)"
           COMMAND diff -u ${committed} ${here}/options.md)
endif()

install(TARGETS stopdrill stopdrill-target)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/scenarios DESTINATION ${CMAKE_INSTALL_DATADIR}/stopdrill
        USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md TYPE DOC OPTIONAL)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)
install(FILES ${here}/stopdrill.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${here}/stopdrill.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME stopdrill)
install(FILES ${here}/_stopdrill DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
if(EXISTS /etc/debian_version)
  # Under /usr, Debian's zsh looks only here.
  install(FILES ${here}/_stopdrill DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The stopdrill authors")
set(CPACK_PACKAGE_VENDOR "The stopdrill authors")
set(CPACK_PACKAGE_DESCRIPTION "It starts a server or a worker, gets work in flight, stops it the way
production will, and says what was lost, why, and how to fix it.")
set(CPACK_PACKAGE_FILE_NAME stopdrill-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
# Depends comes from the libraries that the programs really load.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Not Recommends: installing Debian's nginx also starts a public server on port 80.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "nginx, curl")
include(CPack)
