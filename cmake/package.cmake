# The Debian package that ./run package makes.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME libweir-dev)
set(CPACK_PACKAGE_CONTACT "The Weir maintainers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)

# The libraries are static, so their users link all that they do. The tool needs no more than that.
execute_process(
  COMMAND bash -c [[source scripts/packages.sh && echo "${library_packages[*]} ${connector_packages[*]}"]]
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  OUTPUT_VARIABLE debian_packages OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE " " ", " CPACK_DEBIAN_PACKAGE_DEPENDS "${debian_packages}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, clang-19 | g++ (>= 4:13)")

include(CPack)
