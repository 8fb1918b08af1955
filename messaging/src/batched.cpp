#include "weir/messaging/batched.hpp"

#include "weir/actors/blocking.hpp"
#include "weir/streams/detail/ports.hpp"
#include "weir/streams/run.hpp"

namespace weir::messaging {
namespace {

constexpr std::size_t max_write_bytes = std::size_t{8} << 20U;

/// Gathers the next write while one is under way, so writes grow with the load and add no delay.
class batching {
  using batches = std::vector<record_batch>;

public:
  batching(any_stage<record_batch> upstream, open_writer open, std::size_t most, on_ready ready,
           run_scope& scope)
      : upstream_{std::move(upstream)}, most_{most}, scope_{scope} {
    begin([client = client_, open = std::move(open), ready = std::move(ready)] {
      *client = open();
      if (ready) {
        ready();
      }
      return batches{};
    });
  }
  batching(batching&&) noexcept = default;

  // Closing may block too. A call whose future is dropped is skipped, but destroyed on the pool.
  ~batching() {
    if (client_) {
      weir::detail::guarded(
          [this] { static_cast<void>(blocking([client = std::move(client_)] {})); });
    }
  }

  progress advance(std::size_t budget) {
    if (writing_ && writing_.done()) {
      // Answering and freeing happen here, while the writer is busy with the next.
      batches written = std::exchange(writing_, {}).take();
      const std::optional<error> refusal = *unheard_;
      if (!refusal) {
        write_gathered();
      }
      std::ranges::for_each(written, &record_batch::ack);
      if (refusal) {
        refusal->raise();
      }
    }
    progress state = progress::waiting;
    if (!ended_ && has_room()) {
      const auto pulled = try_pull(upstream_, std::min(budget, most_ - count_),
                                   [this](record_batch&& each) { return gather(std::move(each)); });
      // A failure waits until what came before it has been written.
      failure_ = pulled ? std::nullopt : std::optional{pulled.error()};
      state = pulled.value_or(progress::done);
      ended_ = state == progress::done;
    }
    if (write_gathered() || (writing_ && writing_.done())) {
      return progress::ready;
    }
    return ended_ && !writing_ ? progress::done : weir::detail::ready_if(state == progress::ready);
  }

  void result() const {
    if (failure_) {
      failure_->raise();
    }
  }

private:
  bool gather(record_batch added) {
    if (!added.has_source()) {
      added.divert([unheard = unheard_](const record_batch&, std::size_t, const error* failure) {
        if (failure != nullptr && failure->code() != errc::broken_promise && !*unheard) {
          *unheard = *failure;
        }
      });
    }
    count_ += added.size();
    bytes_ += added.byte_size();
    gathered_.push_back(std::move(added));
    return has_room();
  }

  [[nodiscard]] bool has_room() const noexcept {
    return count_ < most_ && bytes_ < max_write_bytes;
  }

  bool write_gathered() {
    if (writing_ || gathered_.empty()) {
      return false;
    }
    count_ = bytes_ = 0;
    begin([client = client_, given = std::exchange(gathered_, {})]() mutable {
      batches own = std::move(given); // So that they are dropped before a failure is heard of.
      (*client)->write(own);
      return own;
    });
    return true;
  }

  template <class Work>
  void begin(Work work) {
    writing_ = weir::detail::as_task(blocking(std::move(work)));
    scope_.start(writing_);
  }

  any_stage<record_batch> upstream_;
  std::size_t most_;
  run_scope& scope_;
  std::shared_ptr<std::unique_ptr<batch_writer>> client_ =
      std::make_shared<std::unique_ptr<batch_writer>>();
  batches gathered_;
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
  task<batches> writing_;
  bool ended_ = false;
  std::optional<error> failure_;

  // The first refusal of a record that has no source to hear it. Only a write sets it.
  std::shared_ptr<std::optional<error>> unheard_ = std::make_shared<std::optional<error>>();
};

} // namespace

sink<record_batch> batched(open_writer open, std::size_t batch, on_ready ready) {
  weir::detail::expect_at_least_one(batch, "a batch");
  return terminal_operation([open = std::move(open), batch, ready = std::move(ready)](
                                any_stage<record_batch> upstream, run_scope& scope) {
    return batching{std::move(upstream), open, batch, ready, scope};
  });
}

} // namespace weir::messaging
