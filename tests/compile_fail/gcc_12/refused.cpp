// clang-format off
// error: weir: GCC 12 and older miscompile coroutines; build with Clang 19 or GCC 13 or later.
#include "weir/actors.hpp"
