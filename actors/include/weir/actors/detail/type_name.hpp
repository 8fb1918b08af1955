#pragma once

#include <string_view>

namespace weir::detail {

template <class T>
constexpr const char* signature_naming() noexcept {
  return static_cast<const char*>(__PRETTY_FUNCTION__);
}

constexpr std::string_view type_in(std::string_view signature) noexcept {
  signature.remove_prefix(signature.find("T = ") + 4);
  signature.remove_suffix(1);
  for (const std::string_view anonymous : {"(anonymous namespace)::", "{anonymous}::"}) {
    if (signature.starts_with(anonymous)) {
      signature.remove_prefix(anonymous.size());
    }
  }
  return signature;
}

template <class T>
inline constexpr std::string_view type_name = type_in(signature_naming<T>());

} // namespace weir::detail
