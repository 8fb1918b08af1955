# weir_embed(OUTPUT FOLDER)
#
# Writes OUTPUT in the build folder, with a C++ initialiser {"name", "text"}, for each file in FOLDER.
function(weir_embed output folder)
  cmake_path(ABSOLUTE_PATH folder)
  file(GLOB names CONFIGURE_DEPENDS RELATIVE "${folder}" "${folder}/*")
  set(entries "")
  foreach(name IN LISTS names)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${folder}/${name}")
    file(READ "${folder}/${name}" text)
    string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT "${output}" CONTENT "@entries@" @ONLY)
endfunction()
