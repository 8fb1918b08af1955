#pragma once

#include "layout.hpp"
#include "support/program.hpp"
#include "verdict.hpp"

#include <optional>

namespace soak {

/// One node's process, as the driver sees it. Destruction kills it.
class member {
public:
  member(layout places, std::size_t index) : places_{std::move(places)}, index_{index} { start(); }

  [[nodiscard]] char name() const { return node_names.at(index_); }

  void start();

  /// Throws unless it ends of that signal, within a minute.
  void end(int signal);

  void freeze() const;
  void thaw() const;

  struct reading {
    progress done;
    sample held;
  };

  /// Nothing if its observer does not answer, or its load has not begun. Throws if it has ended.
  [[nodiscard]] std::optional<reading> read();

private:
  [[nodiscard]] bool has_ended() const;

  layout places_;
  std::size_t index_;
  int runs_ = 0;
  std::optional<support::program> process_;
};

} // namespace soak
