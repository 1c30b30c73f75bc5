# Compiling text files into the program, so that it needs none at run time.

# Sets `variable` to the file's bytes as a C string literal, and configures again when the file changes.
function(read_as_literal variable path)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  set(${variable} "\"${bytes}\"" PARENT_SCOPE)
endfunction()

# Gives `target` the array that `header` declares: a row of folder, name and text for each further argument, which is a
# path from `root`, and then a row of NULLs.
function(embed_table target header type array root)
  set(source "#include \"${header}\"\nconst ${type} ${array}[] = {\n")
  foreach(path ${ARGN})
    get_filename_component(folder ${path} DIRECTORY)
    get_filename_component(name ${path} NAME)
    read_as_literal(text ${root}/${path})
    string(APPEND source "{ \"${folder}\", \"${name}\", ${text} },\n")
  endforeach()
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/${array}.c CONTENT "${source}{ 0 } };\n")
  target_sources(${target} PRIVATE ${PROJECT_BINARY_DIR}/${array}.c)
endfunction()
