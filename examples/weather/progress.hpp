#pragma once

#include "weir/actors.hpp"

#include <map>

namespace weather {

struct rows_done {
  std::string worker;
  std::uint64_t rows;
};

struct worker_lost {
  std::string worker;
  weir::error cause;
};

struct finish {};

/// Writes to standard error: each fault, a live line if that is a terminal, and a summary.
class progress {
public:
  using protocol =
      weir::protocol<void(rows_done), void(worker_lost), void(weir::event), void(finish)>;

  explicit progress(weir::context& ctx);
  ~progress() { show(""); }

  void on(const rows_done& done) { rows_[done.worker] += done.rows; }
  void on(const worker_lost& lost);
  void on(const weir::event& happened);
  void on(finish);

private:
  [[nodiscard]] std::string status() const;

  /// Replaces the live line.
  void show(const std::string& text);

  weir::context& ctx_;
  weir::time_point start_ = weir::now();
  std::map<std::string, std::uint64_t> rows_;
  std::uint64_t restarts_ = 0;
  bool line_shown_ = false;
};

} // namespace weather
