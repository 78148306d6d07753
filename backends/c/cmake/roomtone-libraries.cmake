# Defines roomtone::roomtone (shared) and roomtone::static, from the files in roomtone_lib_dir,
# roomtone_bin_dir and roomtone_include_dir.
if(WIN32)
  set(roomtone_shared "${roomtone_bin_dir}/roomtone.dll")
  set(roomtone_system_libraries kernel32 ntdll userenv ws2_32 dbghelp)
else()
  set(roomtone_shared "${roomtone_lib_dir}/libroomtone${CMAKE_SHARED_LIBRARY_SUFFIX}")
  set(roomtone_system_libraries pthread dl m)
endif()
if(MSVC)
  set(roomtone_static "${roomtone_lib_dir}/roomtone.lib")
  set(roomtone_import "${roomtone_lib_dir}/roomtone.dll.lib")
else()
  set(roomtone_static "${roomtone_lib_dir}/libroomtone.a")
  if(WIN32)
    set(roomtone_import "${roomtone_lib_dir}/libroomtone.dll.a")
  endif()
endif()

add_library(roomtone::roomtone SHARED IMPORTED)
set_target_properties(roomtone::roomtone PROPERTIES
  IMPORTED_LOCATION "${roomtone_shared}"
  IMPORTED_IMPLIB "${roomtone_import}"
  INTERFACE_INCLUDE_DIRECTORIES "${roomtone_include_dir}")
if(APPLE)
  set_target_properties(roomtone::roomtone PROPERTIES IMPORTED_SONAME @rpath/libroomtone.dylib)
endif()

add_library(roomtone::static STATIC IMPORTED)
set_target_properties(roomtone::static PROPERTIES
  IMPORTED_LOCATION "${roomtone_static}"
  INTERFACE_INCLUDE_DIRECTORIES "${roomtone_include_dir}"
  INTERFACE_LINK_LIBRARIES "${roomtone_system_libraries}")
