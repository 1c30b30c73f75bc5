add_subdirectory(tools/bench)
add_subdirectory(tools/fidelity)
add_subdirectory(tools/fuzz)

add_test(NAME layers COMMAND ${CMAKE_COMMAND} -P cmake/check_layers.cmake WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

pkg_check_modules(CRITERION IMPORTED_TARGET criterion>=2.4)
if(NOT CRITERION_FOUND)
  message(STATUS "Criterion 2.4 or later is not installed: the tests will not be built")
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

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC results PkgConfig::CRITERION)
target_compile_definitions(test_support PRIVATE PROGRAM="${PROJECT_BINARY_DIR}/shardsim")

add_suite(sim sim)
add_suite(scenario scenario)
# The system's own Python, which has the distribution's packages.
add_test(NAME schema COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/scenario/schema.py $<TARGET_FILE:shardsim>
                             ${PROJECT_SOURCE_DIR})
add_suite(cluster test_support)
add_suite(elasticsearch test_support)
add_suite(pd test_support upstream)
add_suite(differential test_support)
add_suite(results results)
add_suite(studies test_support studies)
add_suite(end_to_end test_support advise explain)
target_sources(test_end_to_end PRIVATE ../cli/terminal.c ../cli/reminder.c)
add_suite(fidelity test_support import)
add_suite(runbook test_support runbook)
add_suite(docs test_support)
add_subdirectory(../examples plugins)
add_suite(plugin test_support)
target_compile_definitions(test_plugin PRIVATE EXAMPLES_DIR="${CMAKE_CURRENT_BINARY_DIR}/plugins")
add_dependencies(test_plugin shardsim load_balancer rack_decider disk_weight)
add_suite(upstream test_support upstream)
add_dependencies(test_upstream shardsim)
# Those that need an installation are a test of their own, which ctest lists as skipped without one.
add_test(NAME upstream-installed COMMAND test_upstream --filter "@(lockstep|real_*)/*" --verbose --jobs 1)
set_tests_properties(upstream-installed PROPERTIES SKIP_REGULAR_EXPRESSION "SHARDSIM_UPSTREAM names no installation"
                                                   FAIL_REGULAR_EXPRESSION "Tested: 0 ")
set_tests_properties(upstream PROPERTIES ENVIRONMENT SHARDSIM_UPSTREAM=)
add_suite(import test_support import)
add_suite(calibrate test_support calibrate)
add_suite(report test_support report)
foreach(suite end_to_end fidelity runbook docs import calibrate report)
  add_dependencies(test_${suite} shardsim)
endforeach()
