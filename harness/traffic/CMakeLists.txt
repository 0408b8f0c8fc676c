pkg_check_modules(decoders REQUIRED IMPORTED_TARGET libbrotlidec libzstd)
target_link_libraries(traffic PRIVATE PkgConfig::decoders)
