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
set(made ${package}/_declarations.py)

# Copies, as a wheel can hold no link. The library looks for its modules beside itself.
foreach(library libshardsim shardsim-archive shardsim-curl shardsim-toml)
  if(TARGET ${library})
    list(APPEND made ${package}/${library}.so)
    add_custom_command(OUTPUT ${package}/${library}.so
      COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:${library}> ${package}/${library}.so
      DEPENDS ${library}
      VERBATIM)
  endif()
endforeach()

add_custom_target(python_package ALL DEPENDS ${made})
install(FILES ${made} DESTINATION shardsim COMPONENT python EXCLUDE_FROM_ALL)
