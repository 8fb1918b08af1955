find_package(CLI11 REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(fmt REQUIRED)

weir_add_program(weir SOURCES certs.cpp main.cpp LINK CLI11::CLI11 OpenSSL::Crypto fmt::fmt)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0) # CLI11 is slow to optimise.
