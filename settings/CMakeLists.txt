find_package(fmt REQUIRED)
find_package(tomlplusplus REQUIRED)

weir_add_module(settings
  SOURCES src/fields.cpp src/settings.cpp
  PUBLIC weir::actors
  PRIVATE fmt::fmt tomlplusplus::tomlplusplus)
