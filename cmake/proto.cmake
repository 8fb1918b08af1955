# weir_add_proto(TARGET PROTOS file... [IMPORT_DIR dir] [GRPC])
#
# A static library of the code generated from PROTOS, with service stubs if GRPC is given. Paths
# are relative to the current source directory, which is also the default IMPORT_DIR. The header
# of IMPORT_DIR/a/b.proto is <a/b.pb.h>, and that of its services <a/b.grpc.pb.h>. They may
# import weir/v1/refs.proto.
function(weir_add_proto target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "GRPC" "IMPORT_DIR" "PROTOS")
  get_filename_component(import_dir "${arg_IMPORT_DIR}" ABSOLUTE)
  set(out_dir "${CMAKE_CURRENT_BINARY_DIR}/${target}_generated")
  file(MAKE_DIRECTORY "${out_dir}")

  find_package(Protobuf REQUIRED)
  set(libraries protobuf::libprotobuf)
  set(suffixes .pb.h .pb.cc)
  set(generators "--cpp_out=${out_dir}")
  if(arg_GRPC)
    find_package(gRPC CONFIG REQUIRED)
    list(APPEND libraries gRPC::grpc++)
    list(APPEND suffixes .grpc.pb.h .grpc.pb.cc)
    list(APPEND generators
      "--grpc_out=${out_dir}" "--plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>")
  endif()

  set(protos "")
  set(generated "")
  foreach(proto IN LISTS arg_PROTOS)
    cmake_path(ABSOLUTE_PATH proto NORMALIZE)
    cmake_path(RELATIVE_PATH proto BASE_DIRECTORY "${import_dir}" OUTPUT_VARIABLE stem)
    cmake_path(REMOVE_EXTENSION stem LAST_ONLY)
    list(TRANSFORM suffixes PREPEND "${out_dir}/${stem}" OUTPUT_VARIABLE outputs)
    file(STRINGS "${proto}" imports REGEX "^import \"weir/")
    if(imports AND TARGET weir::proto)
      list(APPEND libraries weir::proto)
    endif()
    list(APPEND protos "${proto}")
    list(APPEND generated ${outputs})
  endforeach()

  # One command for all the files, because they may import each other.
  add_custom_command(OUTPUT ${generated}
    COMMAND protobuf::protoc "--proto_path=${import_dir}" "--proto_path=${weir_PROTO_DIR}"
      ${generators} ${protos}
    DEPENDS ${protos} protobuf::protoc
    COMMENT "Generating Protobuf code for ${target}"
    VERBATIM)
  add_custom_target(${target}_sources DEPENDS ${generated})
  if(TARGET weir_generated)
    add_dependencies(weir_generated ${target}_sources)
  endif()

  add_library(${target} STATIC ${generated})
  add_dependencies(${target} ${target}_sources)
  # Generated files use the same names for their private parts.
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
  target_include_directories(${target} SYSTEM PUBLIC "$<BUILD_INTERFACE:${out_dir}>")
  target_link_libraries(${target} PUBLIC ${libraries})
endfunction()
