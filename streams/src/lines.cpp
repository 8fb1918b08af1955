#include "line_cutter.hpp"

namespace weir {
namespace {

class cutting {
public:
  using value_type = text_block;

  cutting(any_stage<std::string> upstream, std::size_t max_line_bytes)
      : upstream_{std::move(upstream)}, cutter_{max_line_bytes} {}

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    progress state = progress::ready;
    if (block_.text.empty() && !ended_ && !cutter_.failure()) {
      state = upstream_.pull(std::min<std::size_t>(demand, 1), [this](std::string&& piece) {
        block_ = cutter_.add(std::move(piece));
        return true;
      });
      ended_ = state == progress::done;
      if (ended_ && !cutter_.failure()) {
        block_.text += cutter_.finish().text;
      }
    }
    if (!block_.text.empty()) {
      if (demand > 0) {
        emit(std::exchange(block_, {cutter_.next_line(), {}}));
      }
      return progress::ready;
    }
    if (cutter_.failure()) {
      cutter_.failure()->raise();
    }
    return ended_ ? progress::done : state;
  }

private:
  any_stage<std::string> upstream_;
  detail::line_cutter cutter_;
  text_block block_{1, {}};
  bool ended_ = false;
};

class splitting {
public:
  using value_type = std::string;

  explicit splitting(cutting upstream) : upstream_{std::move(upstream)} {}

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    if (next_ == text_.size()) {
      const progress state =
          upstream_.pull(std::min<std::size_t>(demand, 1), [this](text_block&& block) {
            text_ = std::move(block.text);
            next_ = 0;
            return true;
          });
      if (state != progress::ready) {
        return state;
      }
    }
    for (bool more = true; more && demand > 0 && next_ < text_.size(); --demand) {
      const std::size_t end = text_.find('\n', next_);
      const std::size_t start = std::exchange(next_, end + 1);
      more = emit(text_.substr(start, end - start));
    }
    return progress::ready;
  }

private:
  cutting upstream_;
  std::string text_;
  std::size_t next_ = 0;
};

} // namespace

flow<std::string, text_block> whole_lines(std::size_t max_line_bytes) {
  return stage_operation([max_line_bytes](any_stage<std::string> upstream, run_scope&) {
    return cutting{std::move(upstream), max_line_bytes};
  });
}

flow<std::string, std::string> split_lines(std::size_t max_line_bytes) {
  return stage_operation([max_line_bytes](any_stage<std::string> upstream, run_scope&) {
    return splitting{cutting{std::move(upstream), max_line_bytes}};
  });
}

source<std::string> lines(std::filesystem::path path, std::size_t max_line_bytes) {
  return chunks(std::move(path)) | split_lines(max_line_bytes);
}

} // namespace weir
