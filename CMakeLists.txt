cmake_minimum_required(VERSION 3.26)
project(grayling LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module Development.SABIModule)
find_package(Threads REQUIRED)
execute_process(
  COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_STRIP_TRAILING_WHITESPACE OUTPUT_VARIABLE nanobind_ROOT)
find_package(nanobind CONFIG REQUIRED)

# Each folder under native/ is one extension module: native/align/*.cpp becomes grayling._align.
file(GLOB bindings CONFIGURE_DEPENDS src/grayling/native/*/module.cpp)
foreach(binding ${bindings})
  get_filename_component(folder ${binding} DIRECTORY)
  get_filename_component(name ${folder} NAME)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  # With nanobind's run time in a package of its own, one build serves Python 3.11 and all later ones.
  nanobind_add_module(_${name} BACKEND_MODULE nanobind_backend NOMINSIZE ${sources})
  target_include_directories(_${name} PRIVATE src/grayling)
  # Without fused multiply-add, the vector and the portable path give the same bytes.
  target_compile_options(_${name} PRIVATE -Wall -Wextra -ffp-contract=off)
  target_link_libraries(_${name} PRIVATE Threads::Threads)
  install(TARGETS _${name} LIBRARY DESTINATION grayling)
endforeach()

# A wheel carries the workflow, for `grayling run`. An editable install uses the checkout's.
if(SKBUILD_STATE STREQUAL "wheel")
  install(FILES Snakefile DESTINATION grayling/bundle)
  install(DIRECTORY config envs rules workflow DESTINATION grayling/bundle)
endif()
