# CPack runs this on the staged files, to make them what Debian expects and to find what they depend on.
set(usr ${CPACK_TEMPORARY_DIRECTORY}/usr)
set(doc ${usr}/share/doc/shardsim)

# The bridge holds PD and its Go modules, whose licence notices the package does not carry.
file(REMOVE ${usr}/bin/shardsim-pd)

file(RENAME ${doc}/LICENSE ${doc}/copyright)
if(CPACK_SHARDSIM_HAS_HDF5_INSIDE)
  configure_file(/usr/share/doc/libhdf5-dev/copyright ${doc}/copyright.hdf5 COPYONLY)
  file(APPEND ${doc}/copyright "\nThe program contains the HDF5 library, whose notice is in copyright.hdf5.\n")
endif()

string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE ${doc}/changelog "shardsim (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n"
                            "  * Version ${CPACK_PACKAGE_VERSION}.\n\n -- ${CPACK_PACKAGE_CONTACT}  ${now}\n")
execute_process(COMMAND gzip -9n ${doc}/changelog ${usr}/share/man/man1/shardsim.1 COMMAND_ERROR_IS_FATAL ANY)
configure_file(${CMAKE_CURRENT_LIST_DIR}/lintian-overrides ${usr}/share/lintian/overrides/shardsim COPYONLY)
# The builder's umask must not decide who can read the package's files.
execute_process(COMMAND chmod -R u=rwX,go=rX ${usr} COMMAND_ERROR_IS_FATAL ANY)

# CPack's own call of dpkg-shlibdeps would make every module's libraries hard dependencies.
file(GLOB import_modules ${usr}/lib/shardsim/shardsim-archive.so ${usr}/lib/shardsim/shardsim-curl.so
                         ${usr}/lib/shardsim/shardsim-toml.so)
file(GLOB_RECURSE library ${usr}/libshardsim.so.0)
file(GLOB mpi_module ${usr}/lib/shardsim/shardsim-mpi.so)
file(WRITE ${CPACK_TOPLEVEL_DIRECTORY}/debian/control "")
file(MAKE_DIRECTORY ${CPACK_TEMPORARY_DIRECTORY}/DEBIAN)
execute_process(
  COMMAND dpkg-shlibdeps -O -dDepends ${usr}/bin/shardsim ${library} -dRecommends ${import_modules}
          -dSuggests ${mpi_module}
  WORKING_DIRECTORY ${CPACK_TOPLEVEL_DIRECTORY} OUTPUT_VARIABLE found COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE_RECURSE ${CPACK_TEMPORARY_DIRECTORY}/DEBIAN) # it only showed dpkg-shlibdeps where the package starts

# Sets a field of the control file to the further arguments, and the libraries that were found for it.
function(set_relation field)
  if(found MATCHES "shlibs:${field}=([^\n]+)")
    list(PREPEND ARGN "${CMAKE_MATCH_1}")
  endif()
  list(JOIN ARGN ", " packages)
  string(TOUPPER ${field} field)
  set(CPACK_DEBIAN_PACKAGE_${field} "${packages}" PARENT_SCOPE)
endfunction()
set_relation(Depends "gnuplot-nox | gnuplot-x11 | gnuplot-qt" librsvg2-bin)
set_relation(Recommends)
set_relation(Suggests bash-completion)
