# Each connector is the target weir::connector_NAME, with the header weir/connectors/NAME.hpp. One
# whose client library is not installed is left out.

find_package(PkgConfig QUIET)

# weir_add_connector(NAME [NEEDS pkg-config-name] [PUBLIC library...] [PRIVATE library...])
function(weir_add_connector name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NEEDS" "PUBLIC;PRIVATE")
  if(arg_NEEDS)
    if(PKG_CONFIG_FOUND)
      pkg_check_modules(weir_${name}_client QUIET IMPORTED_TARGET GLOBAL ${arg_NEEDS})
    endif()
    if(NOT weir_${name}_client_FOUND)
      return()
    endif()
    list(APPEND arg_PRIVATE PkgConfig::weir_${name}_client)
  endif()
  file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
  weir_add_module(connector_${name}
    SOURCES ${sources}
    PUBLIC weir::messaging ${arg_PUBLIC}
    PRIVATE fmt::fmt ${arg_PRIVATE})
endfunction()

foreach(folder IN ITEMS file node nats kafka sql sqlite postgres)
  add_subdirectory(${folder})
endforeach()
