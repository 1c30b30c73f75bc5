# `./build.sh fidelity` builds and runs this. It starts real servers, so no test runs it.
if(libcurl_FOUND)
  add_executable(fidelity main.c commands.c documents.c latency.c link.c measures.c predict.c record.c servers.c trials.c)
  target_link_libraries(fidelity PRIVATE sim PkgConfig::libcurl)
  target_compile_definitions(fidelity PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}" PROGRAM="${PROJECT_BINARY_DIR}/shardsim")
  set_source_files_properties(link.c PROPERTIES COMPILE_DEFINITIONS _GNU_SOURCE)
  add_dependencies(fidelity shardsim shardsim-curl)
endif()
