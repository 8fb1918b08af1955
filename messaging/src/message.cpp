#include "weir/messaging/message.hpp"

namespace weir::messaging {

metadata::metadata(std::string key, header_map headers) {
  if (!key.empty() || !headers.empty()) {
    fields_ = std::make_shared<const fields>(fields{std::move(key), std::move(headers)});
  }
}

const metadata::fields& metadata::read() const noexcept {
  static const fields none;
  return fields_ ? *fields_ : none;
}

std::optional<std::string_view> metadata::header(std::string_view name) const {
  const auto found = headers().find(name);
  return found == headers().end() ? std::nullopt : std::optional<std::string_view>{found->second};
}

void metadata::set_key(std::string key) {
  *this = metadata{std::move(key), headers()};
}

void metadata::set_header(std::string name, std::string value) {
  header_map changed = headers();
  changed.insert_or_assign(std::move(name), std::move(value));
  *this = metadata{key(), std::move(changed)};
}

} // namespace weir::messaging
