cmake_minimum_required(VERSION 3.21...3.31)
project(defilade LANGUAGES CXX)

option(DEFILADE_SANITIZE "Build the native modules with AddressSanitizer" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
find_package(Threads REQUIRED)
include(cmake/Recast.cmake)

function(add_native_module name package)
  file(GLOB sources CONFIGURE_DEPENDS ${package}/native/*.cpp)
  if(DEFILADE_SANITIZE)
    nanobind_add_module(${name} NOMINSIZE NOSTRIP ${sources})
    target_compile_options(${name} PRIVATE -fsanitize=address -fno-omit-frame-pointer -g1)
    target_compile_definitions(${name} PRIVATE _GLIBCXX_ASSERTIONS)
    target_link_options(${name} PRIVATE -fsanitize=address)
  else()
    nanobind_add_module(${name} NOMINSIZE ${sources})
  endif()
  if(MSVC)
    target_compile_definitions(${name} PRIVATE NOMINMAX _USE_MATH_DEFINES)
    target_compile_options(${name} PRIVATE /utf-8)
  else()
    # Fused multiply-adds would make a seed's trace depend on the compiler's choices.
    target_compile_options(${name} PRIVATE -ffp-contract=off)
  endif()
  install(TARGETS ${name} LIBRARY DESTINATION defilade/${package})
endfunction()

add_native_module(_kernels engine/kernels)
add_native_module(_native engine/navigation)
target_link_libraries(_native PRIVATE Threads::Threads)
link_recast(_native defilade/engine/navigation)

# The checkout's top-level folders install inside this package, which has no folder of its own among them.
install(FILES cmake/defilade/__init__.py cmake/defilade/__main__.py cmake/defilade/py.typed DESTINATION defilade)
