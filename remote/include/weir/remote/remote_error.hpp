#pragma once

#include "weir/actors/error.hpp"

namespace weir {

/// An error that happened on another node. It keeps its code, and its text ends with the node.
class remote_error : public error {
public:
  remote_error(errc code, const std::string& text, std::string node)
      : error{code, text + " (on " + node + ")"}, text_{text}, node_{std::move(node)} {}

  /// As it was on that node.
  [[nodiscard]] const std::string& text() const noexcept { return text_; }
  [[nodiscard]] const std::string& node() const noexcept { return node_; }

private:
  std::string text_;
  std::string node_;
};

} // namespace weir
