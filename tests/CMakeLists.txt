add_subdirectory(bench)

pkg_check_modules(CRITERION IMPORTED_TARGET criterion)
if(NOT CRITERION_FOUND)
  message(STATUS "Criterion is not installed: the tests will not be built")
  return()
endif()

# One Criterion program per folder.
function(add_suite folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  if(sources)
    add_executable(test_${folder} ${sources})
    target_link_libraries(test_${folder} PRIVATE ${ARGN} PkgConfig::CRITERION)
    target_compile_definitions(test_${folder} PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                      PROGRAM="${PROJECT_BINARY_DIR}/shardsim")
    add_test(NAME ${folder} COMMAND test_${folder})
    # Criterion exits with 0 when it cannot find its tests.
    set_tests_properties(${folder} PROPERTIES FAIL_REGULAR_EXPRESSION "Tested: 0 ")
  endif()
endfunction()

add_floor(test_support support results PkgConfig::CRITERION)

add_suite(sim sim)
add_suite(scenario scenario)
add_suite(cluster test_support)
add_suite(elasticsearch test_support)
add_suite(pd test_support)
add_suite(examples test_support)
add_suite(results results)
add_suite(studies studies)
add_suite(cli studies results)
add_dependencies(test_cli shardsim)
add_suite(report report)
target_sources(test_report PRIVATE cli/program.c)
add_dependencies(test_report shardsim)
