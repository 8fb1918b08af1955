include("${PROJECT_SOURCE_DIR}/cmake/tests.cmake")

foreach(suite IN ITEMS actors supervision streams remote testkit weather compile_fail)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${suite}/CMakeLists.txt")
    add_subdirectory(${suite})
  endif()
endforeach()
