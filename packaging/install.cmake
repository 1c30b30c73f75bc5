# What `cmake --install` lays down. Nothing in it knows the prefix, so an installed tree may be moved.
include(GNUInstallDirs)
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ
                                                WORLD_EXECUTE)
set(made ${PROJECT_BINARY_DIR}/packaging)

install(TARGETS shardsim libshardsim)
install(PROGRAMS ${PROJECT_BINARY_DIR}/shardsim-pd TYPE BIN OPTIONAL)
# The program and the library look for their modules in ../lib/shardsim, whatever the system calls its folder of libraries.
string(REGEX REPLACE "[^/]+/?$" "lib/shardsim" module_folder ${CMAKE_INSTALL_BINDIR})
foreach(module shardsim-mpi shardsim-archive shardsim-curl shardsim-toml)
  if(TARGET ${module})
    install(TARGETS ${module} DESTINATION ${module_folder})
  endif()
endforeach()

install(DIRECTORY include/shardsim TYPE INCLUDE)
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH pc_to_lib ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR})
configure_file(packaging/shardsim.pc.in ${made}/shardsim.pc @ONLY)
install(FILES ${made}/shardsim.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)

# Laid out as in the checkout, so that the links among these hold.
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE TYPE DOC)
install(DIRECTORY docs examples scenarios TYPE DOC PATTERN CMakeLists.txt EXCLUDE PATTERN __pycache__ EXCLUDE)
install(FILES packaging/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME shardsim)

# The program itself writes the schema and the man page's commands, so neither can fall behind it.
string(TIMESTAMP today %Y-%m-%d UTC)
configure_file(packaging/shardsim.1.in ${made}/shardsim.1.in @ONLY)
add_custom_command(OUTPUT ${made}/shardsim.1
  COMMAND sh ${CMAKE_CURRENT_LIST_DIR}/man_page.sh $<TARGET_FILE:shardsim> ${made}/shardsim.1.in > ${made}/shardsim.1
  DEPENDS shardsim packaging/man_page.sh ${made}/shardsim.1.in
  VERBATIM)
add_custom_command(OUTPUT ${made}/scenario.schema.json
  COMMAND shardsim schema > ${made}/scenario.schema.json
  DEPENDS shardsim
  VERBATIM)
add_custom_target(installable ALL DEPENDS ${made}/shardsim.1 ${made}/scenario.schema.json)
install(FILES ${made}/shardsim.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${made}/scenario.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/shardsim)

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_CMAKE_GENERATOR Ninja) # only so that CPack does not first have make build every test
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The shardsim authors <shardsim@maintainer.invalid>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "simulator of shard allocation in storage clusters")
set(CPACK_PACKAGE_DESCRIPTION
    "shardsim runs the allocators of Elasticsearch and OpenSearch, and TiKV's PD, on
a simulated cluster. From a scenario in YAML it tells how long recovery takes,
how many bytes move, how even the cluster ends up and what set the pace.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
# CPack's own shlibs file comes with scripts that call ldconfig, where Debian wants a trigger.
file(WRITE ${made}/shlibs "libshardsim 0 shardsim (>= ${PROJECT_VERSION})\n")
file(WRITE ${made}/triggers "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${made}/shlibs ${made}/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian.cmake)
set(CPACK_SHARDSIM_HAS_HDF5_INSIDE ${HDF5_ARCHIVE_LINKS})
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
