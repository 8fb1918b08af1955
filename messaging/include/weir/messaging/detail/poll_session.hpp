#pragma once

#include "weir/messaging/detail/queue_base.hpp"
#include "weir/messaging/polled.hpp"

namespace weir::messaging::detail {

/// What a polled source's stage, its records and the actor that polls it share.
class poll_session : public std::enable_shared_from_this<poll_session> {
public:
  poll_session(open_poller open, poll_options options, on_ready ready);

  void begin_fetching();
  void cancel() noexcept;
  [[nodiscard]] bool cancelled() const noexcept { return cancelled_; }

  /// Empties `gathered` into a batch whose answers go to the poller.
  [[nodiscard]] record_batch issue(tagged_block& gathered);

  /// Acknowledges a tag that no record has.
  void skip(std::uint64_t tag);

  // For the actor.
  task<> poll();
  void finish(bool settle_first);

  queue_base fetched;

private:
  class tag_list;

  [[nodiscard]] std::size_t room();
  void answered(std::uint64_t first, std::uint64_t end, const error* failure) noexcept;

  // These block.
  void step(std::size_t wanted);
  bool fetch(std::size_t wanted);
  void settle_answers();

  open_poller open_;
  poll_options options_;
  on_ready ready_;
  std::atomic<bool> wanted_ = false;
  std::atomic<bool> ended_ = false;
  std::atomic<bool> cancelled_ = false;
  std::atomic<std::size_t> unanswered_ = 0;

  std::mutex client_mutex_;
  std::unique_ptr<poller> client_;
  bool finished_ = false;

  std::mutex mutex_;
  std::vector<answer> answers_;
  waker actor_;
};

/// The stage of a polled source. Its actor outlives it until every record has had its answer.
class polling {
public:
  using value_type = record_batch;

  polling(open_poller open, poll_options options, on_ready ready, run_scope& scope);
  polling(polling&&) noexcept = default;
  ~polling();

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    if (demand > 0) {
      session_->begin_fetching();
    }
    return session_->fetched.pull_records(scope_->waker(), demand, emit);
  }

  [[nodiscard]] poll_session& session() const noexcept { return *session_; }

private:
  std::shared_ptr<poll_session> session_;
  run_scope* scope_;
};

} // namespace weir::messaging::detail
