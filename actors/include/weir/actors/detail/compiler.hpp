#pragma once

// GCC 12 destroys temporaries inside a co_await expression twice, and crashes on
// `if (co_await ...)`. Ordinary Weir programs contain both.
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 13
#error "weir: GCC 12 and older miscompile coroutines; build with Clang 19 or GCC 13 or later."
#endif
