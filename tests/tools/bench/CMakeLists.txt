# `./build.sh bench` builds and runs `bench`, which starts the other programs and looks for them beside itself.
add_executable(bench main.c rows.c measure.c generate.c ../../sim/transfers.c)
target_link_libraries(bench PRIVATE sim)
target_compile_definitions(bench PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}" PROGRAM="${PROJECT_BINARY_DIR}/shardsim"
                                         TOOLS_DIR="${CMAKE_CURRENT_BINARY_DIR}" BUILD_TYPE="$<CONFIG>")

add_executable(bench_flows flows.c solver_own.c ../../sim/transfers.c)
target_link_libraries(bench_flows PRIVATE sim)

add_executable(bench_reroutes reroutes.c)
target_link_libraries(bench_reroutes PRIVATE upstream)
add_dependencies(bench shardsim bench_flows bench_reroutes)

pkg_check_modules(SIMGRID QUIET IMPORTED_TARGET simgrid)
if(SIMGRID_FOUND)
  add_executable(bench_simgrid flows.c solver_simgrid.c ../../sim/transfers.c)
  target_link_libraries(bench_simgrid PRIVATE sim PkgConfig::SIMGRID)
  add_dependencies(bench bench_simgrid)
endif()
