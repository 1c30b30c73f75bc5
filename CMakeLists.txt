cmake_minimum_required(VERSION 3.21)
project(shardsim VERSION 0.4.0 LANGUAGES C)

# docs/install.md lists the least versions, here and below.
set(least_GNU 8)
set(least_Clang 14)
set(least_compiler ${least_${CMAKE_C_COMPILER_ID}})
if(least_compiler AND CMAKE_C_COMPILER_VERSION VERSION_LESS least_compiler)
  message(FATAL_ERROR "shardsim needs gcc ${least_GNU} or clang ${least_Clang}, or later. "
                      "${CMAKE_C_COMPILER} is version ${CMAKE_C_COMPILER_VERSION}.")
endif()

option(SHARDSIM_WERROR "Treat warnings as errors" OFF)
option(SHARDSIM_SANITIZE "Build with ASan and UBSan" OFF)
option(SHARDSIM_FUZZ "Build tests/tools/fuzz with libFuzzer, ASan and UBSan; needs clang" OFF)
option(SHARDSIM_LTO "Optimise the program across files, in a release build by GCC" ON)
option(BUILD_TESTING "Build the tests, if Criterion is installed" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The allocators' ties depend on float32 rounding, so no operations may be fused.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wconversion)
add_compile_definitions(SHARDSIM_VERSION="${PROJECT_VERSION}")
if(SHARDSIM_WERROR)
  add_compile_options(-Werror)
endif()
if(SHARDSIM_SANITIZE OR SHARDSIM_FUZZ)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  # ASan must find the C++ runtime at the start, to let the TOML module throw.
  add_link_options(-fsanitize=address,undefined LINKER:--push-state,--no-as-needed,-lstdc++,--pop-state)
endif()
if(SHARDSIM_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link,float-cast-overflow -fno-sanitize-recover=all)
endif()
include_directories(${PROJECT_SOURCE_DIR})
include(cmake/embed.cmake)

find_package(PkgConfig REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.68)
pkg_check_modules(GSL REQUIRED IMPORTED_TARGET gsl>=2.5)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1>=0.2.5)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson>=2.14)
pkg_check_modules(HDF5 REQUIRED IMPORTED_TARGET hdf5>=1.10.7)
if(HDF5_VERSION VERSION_EQUAL 1.12.0)
  message(FATAL_ERROR "HDF5 1.12.0 lacks H5Pset_file_locking. Any other version from 1.10.7 on will do.")
endif()

# HDF5's shared library loads some thirty others for its S3 driver, at every start. Its archive, if usable, does not.
# Only programs can take the archive, since distributions do not compile it for use in a shared library.
include(CheckCSourceCompiles)
find_library(HDF5_ARCHIVE libhdf5.a PATHS ${HDF5_LIBRARY_DIRS} NO_DEFAULT_PATH)
if(HDF5_ARCHIVE)
  set(hdf5_static ${HDF5_ARCHIVE} sz z m pthread ${CMAKE_DL_LIBS})
  set(CMAKE_REQUIRED_LIBRARIES ${hdf5_static})
  check_c_source_compiles("int H5open(void); int main(void) { return H5open(); }" HDF5_ARCHIVE_LINKS)
  unset(CMAKE_REQUIRED_LIBRARIES)
  if(HDF5_ARCHIVE_LINKS)
    set(is_shared $<STREQUAL:$<TARGET_PROPERTY:TYPE>,SHARED_LIBRARY>)
    set_property(TARGET PkgConfig::HDF5 PROPERTY INTERFACE_LINK_LIBRARIES
                 "$<IF:${is_shared},${HDF5_LINK_LIBRARIES},${hdf5_static}>")
  endif()
endif()

# One static library for each block of the tree. It is made of the block's folders, and links to the blocks that
# cmake/layers.cmake lets them include, and to the libraries named here.
function(add_block block)
  foreach(folder ${folders_of_${block}})
    file(GLOB found CONFIGURE_DEPENDS ${folder}/*.c)
    list(APPEND sources ${found})
  endforeach()
  add_library(${block} STATIC ${sources})
  set_target_properties(${block} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  target_link_libraries(${block} PUBLIC ${blocks_below_${block}} ${ARGN})
endfunction()

include(cmake/layers.cmake)
add_block(sim PkgConfig::GLIB PkgConfig::GSL PkgConfig::JANSSON m ${CMAKE_DL_LIBS})
add_block(scenario PkgConfig::YAML)
add_block(record)
add_block(cluster)
foreach(system ${systems})
  add_block(${system})
endforeach()
add_block(plugin ${CMAKE_DL_LIBS})
add_block(models)
add_block(upstream PkgConfig::JANSSON)
include(models/upstream/java.cmake)
include(models/upstream/pd.cmake)
add_block(import)
add_block(results PkgConfig::HDF5)
add_block(calibrate)
add_block(explain)
add_block(runbook)
add_block(studies)
add_block(audit)
add_block(report)
include(analysis/report/templates.cmake)
add_block(advise)
add_block(api)
include(api/shipped.cmake)

# The number in its name changes only if a program that was built against an earlier header would break.
add_library(libshardsim SHARED $<TARGET_OBJECTS:api>)
set_target_properties(libshardsim PROPERTIES OUTPUT_NAME shardsim SOVERSION 0 LINK_DEPENDS
                                             ${PROJECT_SOURCE_DIR}/api/exports.map)
target_link_libraries(libshardsim PRIVATE ${blocks_below_api})
target_link_options(libshardsim PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/api/exports.map,-z,nodelete)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(shardsim ${cli_sources})
target_link_libraries(shardsim PRIVATE api)

# The blocks that simulate keep their machine code too, so that no other program need be optimised at its link.
if(SHARDSIM_LTO AND CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_BUILD_TYPE STREQUAL Release)
  foreach(target shardsim libshardsim sim cluster ${systems})
    set_property(TARGET ${target} PROPERTY INTERPROCEDURAL_OPTIMIZATION ON)
    target_compile_options(${target} PRIVATE -ffat-lto-objects)
  endforeach()
  add_link_options(-fno-lto) # for the targets that follow
endif()

function(add_module name source library)
  add_library(shardsim-${name} MODULE ${source})
  set_target_properties(shardsim-${name} PROPERTIES PREFIX "")
  target_link_libraries(shardsim-${name} PRIVATE ${library} PkgConfig::GLIB)
  add_dependencies(shardsim shardsim-${name})
  add_dependencies(libshardsim shardsim-${name})
endfunction()

# MPI is a module of its own, so that the program neither needs nor loads it unless mpirun started it.
option(SHARDSIM_MPI "Build the MPI module, if MPICH or Open MPI is installed" ON)
if(SHARDSIM_MPI)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(SHARDSIM_MPI AND MPI_C_FOUND)
  add_module(mpi analysis/studies/mpi/transport.c MPI::MPI_C)
endif()

# Libraries that only `import` needs are modules too, so that they do not slow the start of other commands.
pkg_check_modules(libarchive IMPORTED_TARGET libarchive>=3.5)
pkg_check_modules(libcurl IMPORTED_TARGET libcurl>=7.76)
foreach(name archive curl)
  if(lib${name}_FOUND)
    add_module(${name} models/import/modules/${name}.c PkgConfig::lib${name})
  endif()
endforeach()
# Debian 12 has no TOML library for C.
include(CheckLanguage)
check_language(CXX)
pkg_check_modules(libtoml IMPORTED_TARGET tomlplusplus>=3.3)
if(CMAKE_CXX_COMPILER AND libtoml_FOUND)
  enable_language(CXX)
  add_module(toml models/import/modules/toml.cpp PkgConfig::libtoml)
  set_target_properties(shardsim-toml PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
  target_compile_options(shardsim-toml PRIVATE -O0) # the work is the library's, and this builds sooner
endif()

include(packaging/install.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
