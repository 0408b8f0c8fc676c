# One library a folder. Each may use only the layers that it names, and those that they may use, so data
# flows one way. All share one include path, so a script checks their includes during the build.
function(layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC fmt::fmt Boost::headers ${ARGN})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${name}/CMakeLists.txt)
    add_subdirectory(${name})
  endif()

  set(allowed ${name})
  foreach(used IN LISTS ARGN)
    if(used MATCHES "^[a-z_]+$")
      list(APPEND allowed ${allowed_in_${used}})
    endif()
  endforeach()
  set(allowed_in_${name} ${allowed} PARENT_SCOPE)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${name}/*.hpp)
  add_custom_command(OUTPUT ${name}.checked
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/${name} "-DALLOWED=${allowed}"
            -P ${CMAKE_CURRENT_SOURCE_DIR}/check_includes.cmake
    COMMAND ${CMAKE_COMMAND} -E touch ${name}.checked
    DEPENDS ${sources} ${headers} check_includes.cmake
    COMMENT "Checking the includes of ${name}/" VERBATIM)
  target_sources(${name} PRIVATE ${name}.checked)
endfunction()

include(embed.cmake)
layer(text)
layer(os text Threads::Threads CURL::libcurl)
layer(scenario text $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp> nlohmann_json::nlohmann_json)
layer(manifest scenario)
layer(history scenario)
layer(advice history)
layer(judge advice)
layer(traffic history os OpenSSL::SSL PkgConfig::nghttp2 PkgConfig::decoders ZLIB::ZLIB)
layer(target history os Boost::filesystem $<TARGET_NAME_IF_EXISTS:Boost::process>)
layer(proxy target)
layer(supervisor target traffic)
layer(hold traffic)
layer(load proxy traffic)
layer(drill hold load supervisor)
layer(input manifest drill)
layer(plan drill judge)
layer(report proxy CURL::libcurl OpenSSL::Crypto)
embed(report report style.css)

add_subdirectory(cli)
