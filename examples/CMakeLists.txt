# Users build these with one cc command. Here they get the project's warnings, and sanitizers for the tests.
foreach(example load_balancer rack_decider disk_weight copyset)
  add_library(${example} MODULE ${example}.c)
  set_target_properties(${example} PROPERTIES PREFIX "")
  target_include_directories(${example} PRIVATE ${PROJECT_SOURCE_DIR}/include)
endforeach()
