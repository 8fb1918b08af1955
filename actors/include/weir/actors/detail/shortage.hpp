#pragma once

#include "weir/actors/error.hpp"

// Running out of descriptors, disk space or the kernel's memory, which waiting may cure.
namespace weir::detail {

/// For a value of `errno`.
bool is_shortage(int number) noexcept;

/// True if `failure` began as a shortage in `error::from_errno`.
bool is_shortage(const error& failure) noexcept;

/// False, with `errno` set, unless this process can open `count` more descriptors just now. It is
/// for a library that would abort without them, or would blame something else.
bool has_spare_descriptors(std::size_t count);

} // namespace weir::detail
