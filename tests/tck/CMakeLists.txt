# The program tck, which runs the official Reactive Streams TCK on Weir. Only ./run tck builds it.

find_program(WEIR_JAVAC javac)
if(NOT WEIR_JAVAC)
  return()
endif()
file(REAL_PATH "${WEIR_JAVAC}" javac)
cmake_path(SET jdk NORMALIZE "${javac}/../..")

set(tck_source "${CMAKE_CURRENT_BINARY_DIR}/reactive-streams")
set(classes "${CMAKE_CURRENT_BINARY_DIR}/classes")
set(class_path "${classes}")
foreach(jar IN ITEMS reactive-streams testng jcommander)
  string(APPEND class_path ":/usr/share/java/${jar}.jar")
endforeach()

add_custom_command(OUTPUT "${tck_source}/README.md"
  COMMAND "${CMAKE_COMMAND}" -E rm -rf "${tck_source}"
  COMMAND "${PROJECT_SOURCE_DIR}/scripts/debian-source" reactive-streams "${tck_source}"
  COMMENT "Fetching Debian's source of the Reactive Streams TCK"
  VERBATIM)

file(GLOB java_sources CONFIGURE_DEPENDS java/*.java)
add_custom_command(OUTPUT "${classes}/Bridge.class"
  COMMAND "${javac}" -nowarn -encoding UTF-8 -d "${classes}" -classpath "${class_path}"
    -sourcepath "${tck_source}/tck/src/main/java:${tck_source}/examples/src/main/java"
    ${java_sources}
  DEPENDS ${java_sources} "${tck_source}/README.md"
  COMMENT "Compiling the TCK"
  VERBATIM)
add_custom_target(tck_classes DEPENDS "${classes}/Bridge.class")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
weir_add_program(tck SOURCES ${sources} LINK weir::remote "${jdk}/lib/server/libjvm.so")
set_target_properties(tck PROPERTIES EXCLUDE_FROM_ALL ON)
target_include_directories(tck SYSTEM PRIVATE "${jdk}/include" "${jdk}/include/linux")
target_compile_definitions(tck PRIVATE "WEIR_TCK_CLASS_PATH=\"${class_path}\"")
target_compile_options(tck PRIVATE -O0)
add_dependencies(tck tck_classes)
