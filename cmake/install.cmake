# Installs each module as a component of the package "weir", with a file of its own that finds only
# what that module links.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/weir")

# Sets `out` to the command with which weir-config.cmake gets the target `library`.
function(weir_command_to_get out library)
  if(library MATCHES "^PkgConfig::(.+)")
    set(command "weir_need_pkg_config(${CMAKE_MATCH_1} ${${CMAKE_MATCH_1}_MODULE_NAME})")
  elseif(library MATCHES "^weir(::|_)(.+)")
    set(command "weir_need_component(${CMAKE_MATCH_2})")
  else()
    string(REGEX REPLACE "::.*" "" package ${library})
    string(REGEX REPLACE "^tl$" "tl-expected" package ${package})
    string(REGEX REPLACE "^protobuf$" "Protobuf" package ${package})
    set(command "weir_need_package(${package})")
  endif()
  set(${out} "${command}" PARENT_SCOPE)
endfunction()

# Installs weir_NAME, and those of Weir's own targets that it links.
function(weir_install_component name)
  set(target weir_${name})
  get_target_property(done ${target} WEIR_INSTALLED)
  if(done)
    return()
  endif()
  set_target_properties(${target} PROPERTIES WEIR_INSTALLED ON EXPORT_NAME ${name})

  set(needs "")
  get_target_property(libraries ${target} LINK_LIBRARIES)
  foreach(library IN LISTS libraries)
    weir_command_to_get(command ${library})
    string(APPEND needs "${command}\n")
    if(library MATCHES "^weir(::|_)(.+)")
      weir_install_component(${CMAKE_MATCH_2})
    endif()
  endforeach()
  set(needs_file "${PROJECT_BINARY_DIR}/package/${name}-needs.cmake")
  file(CONFIGURE OUTPUT "${needs_file}" CONTENT "${needs}")

  install(TARGETS ${target} EXPORT ${target} INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  install(EXPORT ${target} NAMESPACE weir:: FILE ${name}.cmake DESTINATION "${package_dir}/components")
  install(FILES "${needs_file}" DESTINATION "${package_dir}/components")
endfunction()

get_property(modules GLOBAL PROPERTY WEIR_MODULES)
foreach(module IN LISTS modules)
  weir_install_component(${module})
  get_target_property(folder weir_${module} SOURCE_DIR)
  install(DIRECTORY "${folder}/include/" TYPE INCLUDE)
endforeach()

# Users import refs.proto, and clients in other languages are generated from the rest.
install(DIRECTORY proto/weir/v1 messaging/connectors/node/proto/weir/v1
  DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/weir")
install(DIRECTORY "${PROJECT_BINARY_DIR}/proto/weir_proto_generated/weir" TYPE INCLUDE
  FILES_MATCHING PATTERN *.pb.h)

configure_package_config_file(cmake/weir-config.cmake.in package/weir-config.cmake
  INSTALL_DESTINATION "${package_dir}" PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(package/weir-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES
    "${PROJECT_BINARY_DIR}/package/weir-config.cmake"
    "${PROJECT_BINARY_DIR}/package/weir-config-version.cmake"
    cmake/FindCAF.cmake cmake/compiler.cmake cmake/proto.cmake
  DESTINATION "${package_dir}")
install(TARGETS weir)
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/libweir-dev" RENAME copyright)

# All that `cmake --install` needs built.
list(TRANSFORM modules PREPEND weir_)
add_custom_target(weir_installed DEPENDS weir ${modules})

include(cmake/package.cmake)
