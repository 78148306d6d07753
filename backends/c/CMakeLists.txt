# Builds libroomtone with cargo. Use it through add_subdirectory, or install it:
#   cmake -S backends/c -B build && cmake --build build && cmake --install build --prefix PREFIX
cmake_minimum_required(VERSION 3.20)

file(STRINGS include/roomtone.h version REGEX "#define ROOMTONE_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(roomtone VERSION ${version} DESCRIPTION "Game audio with rooms and reverb" LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
find_program(ROOMTONE_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)
set(ROOMTONE_PROFILE release CACHE STRING "The cargo profile")
set(ROOMTONE_TARGET "" CACHE STRING "The Rust target triple, when cross-compiling")
set(ROOMTONE_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")

string(REGEX REPLACE "^dev$" debug profile_dir "${ROOMTONE_PROFILE}")
cmake_path(APPEND ROOMTONE_TARGET_DIR ${ROOMTONE_TARGET} ${profile_dir} OUTPUT_VARIABLE roomtone_lib_dir)
set(roomtone_bin_dir "${roomtone_lib_dir}")
set(roomtone_include_dir "${PROJECT_SOURCE_DIR}/include")
include(cmake/roomtone-libraries.cmake)
set_target_properties(roomtone::roomtone roomtone::static PROPERTIES IMPORTED_GLOBAL TRUE)

if(ROOMTONE_TARGET)
  set(cargo_target --target ${ROOMTONE_TARGET})
endif()
add_custom_target(roomtone-cargo ALL
  COMMAND "${ROOMTONE_CARGO}" build --package roomtone-c --profile ${ROOMTONE_PROFILE}
          --target-dir "${ROOMTONE_TARGET_DIR}" ${cargo_target}
  BYPRODUCTS "${roomtone_shared}" "${roomtone_static}" ${roomtone_import}
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)
add_dependencies(roomtone::roomtone roomtone-cargo)
add_dependencies(roomtone::static roomtone-cargo)

# The package files find the rest by relative paths, so the prefix can be moved.
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/roomtone")
configure_package_config_file(cmake/roomtone-config.cmake.in roomtone-config.cmake
  INSTALL_DESTINATION "${package_dir}"
  PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(roomtone-config-version.cmake COMPATIBILITY SameMinorVersion)
file(RELATIVE_PATH pc_include_dir "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN roomtone_system_libraries " -l" pc_libraries)
configure_file(cmake/roomtone.pc.in roomtone.pc @ONLY)

install(FILES include/roomtone.h TYPE INCLUDE)
install(FILES "${roomtone_static}" ${roomtone_import} TYPE LIB)
if(WIN32)
  install(PROGRAMS "${roomtone_shared}" TYPE BIN)
else()
  install(PROGRAMS "${roomtone_shared}" TYPE LIB)
endif()
install(FILES "${PROJECT_BINARY_DIR}/roomtone.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES cmake/roomtone-libraries.cmake "${PROJECT_BINARY_DIR}/roomtone-config.cmake"
              "${PROJECT_BINARY_DIR}/roomtone-config-version.cmake"
        DESTINATION "${package_dir}")
