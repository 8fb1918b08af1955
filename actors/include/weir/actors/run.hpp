#pragma once

#include "weir/actors/system.hpp"

#include <stop_token>

namespace weir {
namespace detail {

int run_main(const system_options& options, const callback<context&>& main);
int run_main(const system_options& options, const callback<context&, std::stop_token>& main);

} // namespace detail

template <class Function>
concept main_function =
    std::invocable<Function&, context&> || std::invocable<Function&, context&, std::stop_token>;

/// The whole of a program's `main`: runs `main` in a new system, and shuts down when it returns, or
/// on SIGINT, SIGTERM or `context::shut_down`. Those cancel a `main` that takes only the context.
/// One that also takes a `std::stop_token` is asked through that, and may finish its work within
/// the shutdown deadline.
///
/// Returns 1 if there was a failure, which it prints as one line on standard error, or if the
/// deadline was missed. Otherwise it returns 0, or 128 plus the signal.
template <main_function Main>
int run(const system_options& options, Main main) {
  return detail::run_main(options, std::move(main));
}

template <main_function Main>
int run(Main main) {
  return run(system_options{}, std::move(main));
}

} // namespace weir
