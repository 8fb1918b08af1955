#include "writing.hpp"

#include "weir/streams/run.hpp"

namespace weir::detail {
namespace {

class writing {
public:
  writing(any_stage<std::string> upstream, std::unique_ptr<byte_writer> writer, run_scope& scope)
      : upstream_{std::move(upstream)}, writer_{std::move(writer)}, scope_{&scope} {
    begin(writer_->write({}));
  }

  progress advance(std::size_t budget) {
    const progress state = gather(budget);
    if (!call_.done()) {
      return state == progress::ready ? progress::ready : progress::waiting;
    }
    call_.take();
    if (!gathered_.empty()) {
      count_ += gathered_.size();
      begin(writer_->write(std::exchange(gathered_, {})));
      return progress::ready;
    }
    if (!ended_) {
      return state;
    }
    if (!*ended_) {
      writer_->abandon(ended_->error());
      ended_->error().raise();
    }
    if (std::exchange(finishing_, true)) {
      return progress::done;
    }
    begin(writer_->finish());
    return progress::ready;
  }

  [[nodiscard]] std::uint64_t result() const noexcept { return count_; }

private:
  [[nodiscard]] bool has_room() const noexcept { return gathered_.size() < max_batch_bytes; }

  progress gather(std::size_t budget) {
    if (ended_ || !has_room()) {
      return progress::waiting;
    }
    const auto state = try_pull(upstream_, budget, [this](std::string&& piece) {
      if (gathered_.empty()) {
        gathered_ = std::move(piece);
      } else {
        gathered_ += piece;
      }
      return has_room();
    });
    if (state.value_or(progress::done) == progress::done) {
      ended_ = state.map([](progress) {});
    }
    return state.value_or(progress::done);
  }

  void begin(task<> call) {
    call_ = std::move(call);
    scope_->start(call_);
  }

  any_stage<std::string> upstream_;
  std::unique_ptr<byte_writer> writer_;
  run_scope* scope_;
  task<> call_;
  std::string gathered_;
  std::uint64_t count_ = 0;
  std::optional<weir::result<void>> ended_;
  bool finishing_ = false;
};

} // namespace

sink<std::string, std::uint64_t> write_with(std::function<std::unique_ptr<byte_writer>()> make) {
  return terminal_operation(
      [make = std::move(make)](any_stage<std::string> upstream, run_scope& scope) {
        return writing{std::move(upstream), make(), scope};
      });
}

} // namespace weir::detail
