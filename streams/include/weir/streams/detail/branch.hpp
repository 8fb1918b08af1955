#pragma once

#include "weir/streams/detail/single_use.hpp"
#include "weir/streams/hop.hpp"

// One of several streams that a stage feeds. Its reader is usually in the writer's actor, but a
// `hop` takes it to another.
namespace weir::detail {

template <class T>
struct branch_link {
  enum class reader : std::uint8_t { absent, near, far, gone };

  explicit branch_link(run_scope& scope) : writer{scope.waker()} {}

  void reader_gone() noexcept {
    status = reader::gone;
    writer.wake();
  }

  void writer_gone() noexcept { pipe.producer_gone(); }

  channel<T> pipe;
  batch<T> held; // The reader's, until it has gone.
  const waker writer;
  const context* const home = &this_actor();

  // The reader stores each of these and then wakes the writer, which loads them.
  std::atomic<reader> status = reader::absent;
  std::atomic<std::uint64_t> consumed = 0;
  std::atomic<std::uint64_t> asked_for = 0; // The number of an element that it found missing.
};

template <class T>
class branch_reader {
  using link = branch_link<T>;

public:
  using value_type = T;

  explicit branch_reader(std::shared_ptr<link> shared) noexcept : link_{std::move(shared)} {}

  void attach(run_scope& scope) {
    waker_ = scope.waker();
    link_->status = link_->home == &this_actor() ? link::reader::near : link::reader::far;
    link_->writer.wake();
  }

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    batch<T>& held = link_->held;
    if (held.empty()) {
      if (const progress state = link_->pipe.take(held, waker_); state != progress::ready) {
        if (demand > 0 && link_->asked_for != taken_ + 1) {
          link_->asked_for = taken_ + 1;
          link_->writer.wake();
        }
        return state;
      }
      taken_ += held.size();
    }
    held.drain(demand, emit);
    if (const std::uint64_t emitted = taken_ - held.size();
        link_->consumed.exchange(emitted) != emitted) {
      link_->writer.wake();
    }
    return progress::ready;
  }

private:
  membership<link, &link::reader_gone> link_;
  waker waker_;
  std::uint64_t taken_ = 0;
};

template <class T>
using branch = single_use<branch_reader<T>>;

/// Its scope is woken whenever the answer to one of its questions changes.
template <class T>
class branch_writer {
  using link = branch_link<T>;

public:
  explicit branch_writer(run_scope& scope) : link_{std::make_shared<link>(scope)} {}

  /// Call it once.
  branch<T> source(const char* what = "a branch") const {
    return {branch_reader<T>{link_.share()}, what};
  }

  [[nodiscard]] bool unopened() const noexcept { return link_->status == link::reader::absent; }
  [[nodiscard]] bool in_this_actor() const noexcept { return link_->status == link::reader::near; }
  [[nodiscard]] bool gone() const noexcept { return link_->status == link::reader::gone; }
  [[nodiscard]] std::uint64_t consumed() const noexcept { return link_->consumed; }
  [[nodiscard]] bool caught_up() const noexcept { return link_->consumed == sent_; }
  [[nodiscard]] bool starving() const noexcept { return link_->asked_for > sent_; }
  [[nodiscard]] std::size_t room() const { return link_->pipe.room(link_->writer); }

  /// Where elements wait for `flush`.
  [[nodiscard]] batch<T>& staged() noexcept { return staged_; }

  /// Hands over what is staged, room or not.
  void flush() {
    if (gone()) {
      staged_.clear();
    } else if (!staged_.empty()) {
      sent_ += staged_.size();
      link_->pipe.put(staged_);
    }
  }

  void close(std::exception_ptr failure = nullptr) {
    flush();
    link_->pipe.close(std::move(failure));
  }

  /// Takes back what a reader that has gone did not emit. Not after `close`.
  void reclaim(batch<T>& into) {
    into.append(link_->held);
    if (link_->pipe.take(link_->held, {}) == progress::ready) {
      into.append(link_->held);
    }
    into.append(staged_);
  }

private:
  membership<link, &link::writer_gone> link_;
  batch<T> staged_;
  std::uint64_t sent_ = 0;
};

std::exception_ptr exception_of(const error& failure) noexcept;

/// Throws the failure of a task that has one. Its value, if it has that, stays in it.
inline void raise_if_failed(const task_base& work) {
  if (work.done() && work.frame().exception) {
    std::rethrow_exception(work.frame().exception);
  }
}

} // namespace weir::detail
