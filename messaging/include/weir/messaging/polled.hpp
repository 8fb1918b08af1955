#pragma once

#include "weir/messaging/connector.hpp"

#include <span>

// Makes a source of a client library that blocks.
namespace weir::messaging {

struct poll_options {
  /// The most records that are fetched ahead of those being read.
  std::size_t batch = 1024;

  /// Nothing more is fetched while this many records have had no answer.
  std::size_t max_unanswered = 65'536;

  /// For a system that can only go back to a position: a refusal fails the stream with
  /// `errc::interrupted`, so that the next run starts before that record.
  bool rewinds = false;
};

/// For the records whose tags are from `first` up to, and without, `end`.
struct answer {
  enum class verdict : std::uint8_t { acked, refused, dropped, left };

  std::uint64_t first;
  std::uint64_t end;
  verdict given;
};

namespace detail {

class poll_session;

/// Records that are being gathered, with their tags.
struct tagged_block {
  /// Neighbouring records whose tags follow one another.
  struct run {
    std::size_t index;
    std::size_t count;
    std::uint64_t tag;
  };

  /// Of the record that is added next.
  void tag(std::uint64_t given) {
    if (runs.empty() || runs.back().tag + runs.back().count != given
        || runs.back().index + runs.back().count != records.size()) {
      runs.push_back({records.size(), 0, given});
    }
    ++runs.back().count;
  }

  record_block records;
  std::vector<run> runs;
};

} // namespace detail

/// Takes what one call of `poller::fetch` finds. Reading starts while more are being added.
class intake {
public:
  /// How many more are wanted. It falls to 0 once about 4 MiB have been added.
  [[nodiscard]] std::size_t room() const noexcept { return room_; }

  /// True once the stream has gone. Long work should look now and then.
  [[nodiscard]] bool cancelled() const noexcept;

  /// Copies a record, whose answer comes to `poller::settle` under `tag` if it has one.
  void add(std::string_view payload, const metadata& about = {},
           std::optional<std::uint64_t> tag = {}) {
    if (tag) {
      gathered_.tag(*tag);
    }
    gathered_.records.add(payload, about);
    room_ -= room_ > 0 ? 1 : 0;
    if (gathered_.records.full()) {
      hand_over();
    }
  }

private:
  friend detail::poll_session;

  intake(detail::poll_session& session, std::size_t room) noexcept
      : session_{session}, room_{room} {}
  void hand_over();

  detail::poll_session& session_;
  detail::tagged_block gathered_;
  std::size_t room_;
  std::size_t bytes_ = 0;
};

/// One connection. It is made, called and destroyed on the pool for blocking work, one call at a
/// time. What it throws fails the stream.
class poller {
public:
  virtual ~poller() = default;

  /// Waits up to about 100 ms for records, and gives false at the end of them. With no demand it is
  /// still called about that often, with no room, to keep the connection alive.
  virtual bool fetch(intake& into) = 0;

  virtual void settle(std::span<const answer> /*answers*/) {}

  /// Makes the answers durable. It is the last call, unless an earlier one threw.
  virtual void commit() {}
};

using open_poller = std::function<std::unique_ptr<poller>()>;

/// The records of the poller that `open` makes for each run. It is polled by a child of the
/// stream's actor, which goes on passing answers until all are in or that actor stops, and commits.
source<record_batch> polled(open_poller open, poll_options options = {}, on_ready ready = {});

} // namespace weir::messaging
