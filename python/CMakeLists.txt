# Lays the module out in this folder's build folder, which can then be on the PYTHONPATH. pyproject.toml builds a wheel
# of the sources here and the component "python".
set(package ${CMAKE_CURRENT_BINARY_DIR}/shardsim)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/shardsim shardsim/*.py shardsim/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(source ${sources})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/shardsim/${source} ${package}/${source} SYMBOLIC)
endforeach()

set(headers ${PROJECT_SOURCE_DIR}/include/shardsim/policy.h ${PROJECT_SOURCE_DIR}/include/shardsim/shardsim.h)
add_custom_command(OUTPUT ${package}/_declarations.py
  COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/declare.py ${package}/_declarations.py ${headers}
  DEPENDS declare.py ${headers}
  VERBATIM)
# A copy, because a wheel cannot hold the links that lead to the library's full name.
add_custom_command(OUTPUT ${package}/libshardsim.so
  COMMAND ${CMAKE_COMMAND} -E rm -f ${package}/libshardsim.so
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:libshardsim> ${package}/libshardsim.so
  DEPENDS libshardsim
  VERBATIM)
add_custom_target(python_package ALL DEPENDS ${package}/_declarations.py ${package}/libshardsim.so)

set(in_wheel DESTINATION shardsim COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${package}/_declarations.py ${package}/libshardsim.so ${in_wheel})
if(HDF5_ARCHIVE_LINKS)
  install(FILES /usr/share/doc/libhdf5-dev/copyright RENAME copyright.hdf5 OPTIONAL ${in_wheel})
endif()
