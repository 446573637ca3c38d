# Finds Recast and Detour as a package manager lays them out. Where they are missing and apt exists,
# unpacks Debian's packages into the build folder, which needs no root and changes nothing on the system.

set(RECAST_PARTS DetourCrowd Detour Recast) # dependants first, for static linking

function(find_recast)
  find_path(RECAST_INCLUDE_DIR Recast.h PATH_SUFFIXES recastnavigation include/recastnavigation include ${ARGN})
  set(found "${RECAST_INCLUDE_DIR}")
  foreach(part IN LISTS RECAST_PARTS)
    find_library(RECAST_${part}_LIBRARY ${part} PATH_SUFFIXES lib/${CMAKE_LIBRARY_ARCHITECTURE} lib ${ARGN})
    if(NOT RECAST_${part}_LIBRARY)
      set(found FALSE)
    endif()
  endforeach()
  set(RECAST_FOUND "${found}" PARENT_SCOPE)
endfunction()

function(recast_is_missing cause)
  message(FATAL_ERROR
    "Recast and Detour were not found${cause}. Install them, then try again:\n"
    "  Debian, Ubuntu:  sudo apt-get install librecast-dev\n"
    "  Fedora:          sudo dnf install recastnavigation-devel\n"
    "  macOS:           vcpkg install recastnavigation, and set VCPKG_ROOT\n"
    "  Windows:         vcpkg install recastnavigation:x64-windows-static-md, and set VCPKG_ROOT\n"
    "If they are installed somewhere else, set RECAST_ROOT to the folder that holds include and lib.")
endfunction()

# Unpacks one package under `folder`/root, and leaves its list of dependencies in DEPENDS.
function(unpack_with_apt folder package)
  execute_process(COMMAND ${APT} download ${package}
    WORKING_DIRECTORY "${folder}" RESULT_VARIABLE failed OUTPUT_QUIET ERROR_VARIABLE reason)
  file(GLOB archive "${folder}/${package}_*.deb")
  if(failed OR NOT archive)
    recast_is_missing(", and apt could not fetch ${package} (${reason})")
  endif()
  execute_process(COMMAND dpkg-deb --extract "${archive}" "${folder}/root" COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND dpkg-deb --field "${archive}" Depends OUTPUT_VARIABLE depends)
  set(DEPENDS "${depends}" PARENT_SCOPE)
endfunction()

function(fetch_recast_with_apt folder)
  message(STATUS "Recast is not installed; fetching it with apt into ${folder}")
  file(REMOVE_RECURSE "${folder}")
  file(MAKE_DIRECTORY "${folder}/lists/partial" "${folder}/cache/archives/partial")
  set(APT "${APT_GET}" -qq -o "Dir::State::Lists=${folder}/lists" -o "Dir::Cache=${folder}/cache"
    -o Acquire::Languages=none -o Acquire::Retries=3)
  # One broken third-party source fails the update, yet the download may still work.
  execute_process(COMMAND ${APT} update OUTPUT_QUIET)
  unpack_with_apt("${folder}" librecast-dev)
  string(REGEX MATCH "librecast[a-z0-9.+-]*" runtime "${DEPENDS}") # its name follows the ABI's version
  unpack_with_apt("${folder}" "${runtime}")
endfunction()

# Copies a shared library under the name that the loader will ask for, since a wheel holds no links.
function(install_elf_library library destination)
  execute_process(COMMAND "${CMAKE_OBJDUMP}" -p "${library}" OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
  get_filename_component(name "${library}" NAME)
  if(headers MATCHES "SONAME +([^\n]+)")
    set(name "${CMAKE_MATCH_1}")
  endif()
  file(REAL_PATH "${library}" file)
  install(FILES "${file}" DESTINATION "${destination}" RENAME "${name}")
endfunction()

# Links `target` to Recast, and installs the shared libraries beside it in `destination`.
function(link_recast target destination)
  target_include_directories(${target} SYSTEM PRIVATE "${RECAST_INCLUDE_DIR}" "${RECAST_INCLUDE_DIR}/..")
  foreach(part IN LISTS RECAST_PARTS)
    set(library "${RECAST_${part}_LIBRARY}")
    get_filename_component(folder "${library}" DIRECTORY)
    target_link_libraries(${target} PRIVATE "${library}")
    if(WIN32)
      install(FILES "${folder}/../bin/${part}.dll" DESTINATION "${destination}" OPTIONAL)
    elseif(NOT APPLE AND NOT library MATCHES "\\.a$")
      install_elf_library("${library}" "${destination}")
    endif()
  endforeach()
  if(APPLE)
    # Shared libraries stay where they are. For a wheel that travels, delocate copies them in.
    set_target_properties(${target} PROPERTIES INSTALL_RPATH "${folder}")
  elseif(NOT WIN32)
    set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN")
    # The older kind of rpath is inherited, so DetourCrowd finds Detour beside it too.
    target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  endif()
endfunction()

find_recast(
  HINTS ENV RECAST_ROOT
  PATHS /usr/local
    "$ENV{VCPKG_ROOT}/installed/x64-windows-static-md" "$ENV{VCPKG_ROOT}/installed/x64-windows"
    "$ENV{VCPKG_ROOT}/installed/arm64-osx" "$ENV{VCPKG_ROOT}/installed/x64-osx"
    "$ENV{VCPKG_ROOT}/installed/x64-linux")
if(NOT RECAST_FOUND)
  find_program(APT_GET apt-get)
  if(APPLE OR NOT APT_GET)
    recast_is_missing("")
  endif()
  fetch_recast_with_apt("${CMAKE_BINARY_DIR}/recast")
  # Headers and libraries must come from one version, so forget any that were found alone.
  unset(RECAST_INCLUDE_DIR CACHE)
  foreach(part IN LISTS RECAST_PARTS)
    unset(RECAST_${part}_LIBRARY CACHE)
  endforeach()
  find_recast(PATHS "${CMAKE_BINARY_DIR}/recast/root/usr" NO_DEFAULT_PATH)
  if(NOT RECAST_FOUND)
    recast_is_missing(" in the packages that apt fetched")
  endif()
endif()
message(STATUS "Recast: ${RECAST_Recast_LIBRARY}")
