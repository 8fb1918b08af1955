#pragma once

#include "support/catch.hpp"

#include "weir/testkit.hpp"

// The actors and helpers that the tests of this folder share.
namespace cast {

using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;
using weir::context;
using weir::errc;
using weir::task;

/// What happened, as words in order.
class journal {
public:
  void add(std::string_view word) { text_.append(text_.empty() ? "" : " ").append(word); }

  /// The words since the last call.
  std::string take() { return std::exchange(text_, {}); }

private:
  std::string text_;
};

/// Code for a puppet to run as a handler.
struct errand {
  weir::callback<context&> body;
};

/// A word for the journal.
struct note {
  std::string word;
};

/// Asks for `value` back after `delay`.
struct echo {
  int value = 0;
  weir::duration delay{};
};

/// An actor that does as it is told. It keeps a journal if it is given one.
class puppet {
public:
  using protocol = weir::protocol<void(errand), void(note), int(echo)>;

  explicit puppet(context& ctx, journal* log = nullptr) : ctx_{ctx}, log_{log} {}

  task<> on(const errand& work) { return work.body(ctx_); }
  void on(const note& said) { log_->add(said.word); }

  static task<int> on(echo question) {
    if (question.delay > 0s) {
      co_await weir::sleep(question.delay);
    }
    co_return question.value;
  }

private:
  context& ctx_;
  journal* log_;
};

using puppet_ref = weir::ref<puppet::protocol>;

/// Runs `body` as a handler of `actor`, and waits for it.
inline void within(const puppet_ref& actor, weir::callback<context&> body) {
  actor.ask(errand{std::move(body)}, weir::forever).get();
}

template <class T>
T wait_for(weir::future<T>& answer) {
  return answer.get();
}

template <class T>
void drop(weir::future<T>& unwanted) {
  const weir::future<T> taken = std::move(unwanted);
}

/// The code and the text of an error, to compare in one assertion.
struct failure {
  errc code;
  std::string text;

  bool operator==(const failure&) const = default;
  friend std::ostream& operator<<(std::ostream& out, const failure& shown) {
    return out << "errc " << static_cast<int>(shown.code) << ": " << shown.text;
  }
};

inline failure failure_of(const std::function<void()>& body) {
  try {
    body();
  } catch (const weir::error& thrown) {
    return {thrown.code(), thrown.what()};
  }
  return {errc{}, "nothing was thrown"};
}

template <class T>
failure failure_of(weir::future<T>& answer) {
  return failure_of([&] { wait_for(answer); });
}

template <class T>
failure failure_of(weir::future<T>&& answer) {
  return failure_of(answer);
}

/// A world, a journal, and a record of the world's events.
struct stage {
  using lines = std::vector<std::string>;

  stage() { world.root().events().subscribe(event_probe.ref()); }

  puppet_ref spawn(std::string name = {}, weir::mailbox_options mailbox = {}) {
    return world.spawn<puppet>({.name = std::move(name), .mailbox = mailbox}, &log);
  }

  /// Keeps `actor` in one handler for `length`, from now.
  void occupy(const puppet_ref& actor, weir::duration length) {
    actor.tell(echo{.delay = length});
    world.settle();
  }

  /// The journal's new words, once `length` has passed and every actor is idle.
  std::string heard(weir::duration length = 0s) {
    world.advance(length);
    return log.take();
  }

  /// The events since the last call, as they are logged.
  lines events() {
    lines logged;
    for (const weir::event& each : event_probe.collect()) {
      logged.push_back(to_string(each));
    }
    return logged;
  }

  /// A callback that writes `word` in the journal.
  weir::callback<> say(std::string word) {
    return [this, word = std::move(word)] { log.add(word); };
  }

  journal log;
  weir::test::world world;
  weir::test::probe<weir::event> event_probe{world};
};

/// Calls a function when it is destroyed, as a local of a cancelled coroutine is.
class on_exit {
public:
  explicit on_exit(std::function<void()> call) : call_{std::move(call)} {}
  on_exit(const on_exit&) = delete;
  on_exit& operator=(const on_exit&) = delete;
  ~on_exit() { call_(); }

private:
  std::function<void()> call_;
};

} // namespace cast
