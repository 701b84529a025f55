cmake_minimum_required(VERSION 3.26)
project(opreg LANGUAGES C)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module NumPy)
find_package(Threads REQUIRED)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wall -Wextra $<$<C_COMPILER_ID:Clang,AppleClang>:-Wno-pass-failed>)
# Fast math in CFLAGS would link in code that changes the arithmetic of the whole process.
add_link_options(-O3 -fno-fast-math -fno-unsafe-math-optimizations)
include_directories(include)

set(isas baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND isas avx2 avx512)
endif()
set(OPREG_ISAS "${isas}" CACHE STRING "The instruction sets to build kernels for")
set(OPREG_OPTIONS "" CACHE STRING "Compiler options for the kernels, which override their own")

cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH root)
# With paths taken from the root, builds of other checkouts and of the sdist share their objects.
# In its depend mode, a miss does not run the preprocessor twice.
find_program(ccache ccache)
if(ccache AND NOT CMAKE_C_COMPILER_LAUNCHER)
  set(CMAKE_C_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${root}" CCACHE_DEPEND=1 "${ccache}")
endif()

set(generated "${PROJECT_BINARY_DIR}/generated")
execute_process(
  COMMAND "${Python_EXECUTABLE}" -B -m native.generate "${generated}" ${OPREG_ISAS}
  WORKING_DIRECTORY "${root}"
  COMMAND_ERROR_IS_FATAL ANY)

Python_add_library(_native MODULE WITH_SOABI
  "${generated}/extension.c" runtime/bridge.c runtime/host.c runtime/pool.c runtime/tape.c)
target_include_directories(_native PRIVATE runtime)
target_link_libraries(_native PRIVATE Python::NumPy Threads::Threads m ${CMAKE_DL_LIBS})

# What stands behind the headers in include/opreg, for any kernel to link to.
file(GLOB untyped helpers/*.c)
add_library(opreg_helpers STATIC ${untyped})
# Strict aliasing would forbid moving floats as integers of their width.
target_compile_options(opreg_helpers PRIVATE -fno-strict-aliasing)

# The built-in kernels are a library like any user's, opened by the same code.
add_library(opreg_kernels MODULE "${generated}/table.c")
set_target_properties(opreg_kernels PROPERTIES PREFIX "" SUFFIX ".so")
target_link_libraries(opreg_kernels PRIVATE opreg_helpers m)
include("${generated}/kernels.cmake")

install(TARGETS _native DESTINATION opreg)
install(TARGETS opreg_kernels opreg_helpers DESTINATION opreg/lib)
