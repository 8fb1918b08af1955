#pragma once

#include "weir/streams/detail/batch.hpp"
#include "weir/streams/detail/ports.hpp"
#include "weir/streams/detail/single_use.hpp"

#include <list>
#include <mutex>

namespace weir::detail {

[[noreturn]] void throw_hub_closed();

/// Many writers and one reader. Each writer has at most one batch in the line, so they take turns,
/// and the cost of a hand-over does not grow with their number.
template <class T>
class confluence {
  struct parcel {
    batch<T> elements;
    waker writer;
    bool in_line = false;
  };

public:
  using place = typename std::list<parcel>::iterator;

  place join(const waker& writer) {
    const std::scoped_lock lock{mutex_};
    if (closed_) {
      throw_hub_closed();
    }
    return idle_.insert(idle_.end(), {{}, writer});
  }

  /// What it still has in the line goes with it.
  void leave(place own) noexcept {
    const std::scoped_lock lock{mutex_};
    (own->in_line ? line_ : idle_).erase(own);
    std::exchange(reader_, {}).wake();
  }

  /// Whether a writer may `put`. It is woken when that changes.
  progress state_for(place own) {
    const std::scoped_lock lock{mutex_};
    return reader_gone_ ? progress::done : ready_if(!own->in_line);
  }

  void put(place own, batch<T>& elements) {
    const std::scoped_lock lock{mutex_};
    own->elements.append(elements);
    own->in_line = true;
    line_.splice(line_.end(), idle_, own);
    std::exchange(reader_, {}).wake();
  }

  /// As `channel::take`.
  progress take(batch<T>& into, const waker& reader) {
    const std::scoped_lock lock{mutex_};
    if (line_.empty()) {
      reader_ = reader;
      return closed_ && idle_.empty() ? progress::done : progress::waiting;
    }
    parcel& first = line_.front();
    into.append(first.elements);
    first.in_line = false;
    first.writer.wake();
    idle_.splice(idle_.end(), line_, line_.begin());
    return progress::ready;
  }

  void close() noexcept {
    const std::scoped_lock lock{mutex_};
    closed_ = true;
    std::exchange(reader_, {}).wake();
  }

  void reader_gone() noexcept {
    const std::scoped_lock lock{mutex_};
    reader_gone_ = true;
    for (const auto* parcels : {&line_, &idle_}) {
      for (const parcel& each : *parcels) {
        each.writer.wake();
      }
    }
  }

private:
  std::mutex mutex_;
  std::list<parcel> line_;
  std::list<parcel> idle_;
  waker reader_;
  bool closed_ = false;
  bool reader_gone_ = false;
};

template <class T>
class confluence_reader {
public:
  using value_type = T;

  explicit confluence_reader(std::shared_ptr<confluence<T>> from) noexcept
      : from_{std::move(from)} {}

  void attach(run_scope& scope) { waker_ = scope.waker(); }

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    const progress state = held_.empty() ? from_->take(held_, waker_) : progress::ready;
    held_.drain(demand, emit);
    return state;
  }

private:
  membership<confluence<T>, &confluence<T>::reader_gone> from_;
  waker waker_;
  batch<T> held_;
};

/// The terminal of a writer.
template <class Upstream, class T>
class contributing {
public:
  contributing(Upstream upstream, std::shared_ptr<confluence<T>> to, std::size_t most,
               run_scope& scope)
      : upstream_{std::move(upstream)}, to_{std::move(to)}, place_{to_->join(scope.waker())},
        most_{most} {}
  contributing(const contributing&) = delete;
  ~contributing() { to_->leave(place_); }

  progress advance(std::size_t budget) {
    if (const progress turn = to_->state_for(place_); turn != progress::ready || ended_) {
      return turn == progress::waiting ? turn : progress::done;
    }
    progress state = progress::done;
    failure_ = guarded([&] { state = staged_.fill(upstream_, std::min(budget, most_)); });
    ended_ = state == progress::done;
    if (!staged_.empty()) {
      to_->put(place_, staged_);
    }
    return ready_if(state != progress::waiting);
  }

  void result() const {
    if (failure_) {
      failure_->raise();
    }
  }

private:
  Upstream upstream_;
  std::shared_ptr<confluence<T>> to_;
  typename confluence<T>::place place_;
  std::size_t most_;
  batch<T> staged_;
  bool ended_ = false;
  std::optional<error> failure_;
};

} // namespace weir::detail
