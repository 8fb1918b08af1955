#pragma once

#include "weir/remote/detail/codec.hpp"
#include "weir/streams/detail/demand_window.hpp"
#include "weir/streams/run.hpp"

// The typed stages at one end of a remote stream, over a session that knows only bytes.
namespace weir::detail {

class stream_session;

struct amount {
  std::uint64_t elements = 0;
  std::uint64_t bytes = 0;
};

/// The elements of one frame.
struct element_batch {
  std::unique_ptr<const std::string> frame;
  std::vector<std::string_view> elements;
  std::uint64_t bytes = 0;
};

/// Takes a session's elements, and grants credit as they are used. Destroying it cancels.
class element_reader {
public:
  element_reader(std::shared_ptr<stream_session> session, run_scope& scope);
  element_reader(element_reader&&) noexcept = default;
  ~element_reader();

  /// `ready` means that there is an element to `read`.
  progress prepare() { return has_element() ? progress::ready : refill(); }

  [[nodiscard]] bool has_element() const noexcept { return next_ < batch_.elements.size(); }

  /// Tells an observer, if there is one, of the pull that has just ended.
  void pulled(std::size_t demand, progress state) {
    if (meter_) [[unlikely]] {
      show(demand, state);
    }
  }

  template <wire_message T>
  void read(T& into) {
    const std::string_view bytes = batch_.elements[next_++];
    if (!into.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) [[unlikely]] {
      throw_unreadable(into);
    }
  }

private:
  progress refill();
  void show(std::size_t demand, progress state);
  [[noreturn]] void throw_unreadable(const proto& type) const;

  std::shared_ptr<stream_session> session_;
  waker waker_;
  element_batch batch_;
  std::size_t next_ = 0;
  amount used_;
  demand_window window_;
  stage_meter meter_;
};

/// Serialises elements into frames, within the credit that the other end has granted.
class element_writer {
public:
  element_writer(std::shared_ptr<stream_session> session, run_scope& scope);

  /// How many elements may be written now. At 0 the stream is woken when that changes. Gives
  /// nothing if the other end wants no more, and throws if the stream has failed.
  std::optional<std::size_t> room();

  /// Returns false when the frame is full.
  bool write(const proto& element);

  void flush();

private:
  std::shared_ptr<stream_session> session_;
  waker waker_;
  run_meter* meter_;
  std::size_t max_element_bytes_;
  std::size_t element_room_ = 0;
  std::string frame_;
  std::size_t filled_ = 0;
  std::size_t last_frame_bytes_ = 0;
  amount written_;
  std::uint64_t byte_room_ = 0;
};

template <class T>
class reading_elements {
public:
  using value_type = T;

  reading_elements(std::shared_ptr<stream_session> session, run_scope& scope,
                   stop_guard sender = stop_guard{})
      : reader_{std::move(session), scope}, sender_{std::move(sender)} {}

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    const progress state = reader_.prepare();
    std::size_t left = demand;
    for (bool more = true; more && left > 0 && reader_.has_element(); --left) {
      reader_.read(element_);
      more = emit(std::move(element_)) && !slice_over();
    }
    reader_.pulled(demand, state);
    return state;
  }

private:
  element_reader reader_;
  stop_guard sender_;
  T element_; // Unless the next stage moves from it, each element reuses its memory.
};

template <class Upstream>
class writing_elements {
public:
  writing_elements(Upstream upstream, std::shared_ptr<stream_session> session, run_scope& scope)
      : upstream_{std::move(upstream)}, writer_{std::move(session), scope} {}

  progress advance(std::size_t budget) {
    const auto room = writer_.room();
    if (!room) {
      return progress::done;
    }
    progress state = progress::done;
    const auto thrown = guarded([&] {
      state = upstream_.pull(std::min(*room, budget), [this](element_of<Upstream>&& element) {
        return writer_.write(element) && !slice_over();
      });
    });
    writer_.flush();
    if (thrown) {
      thrown->raise();
    }
    return *room == 0 && state == progress::ready ? progress::waiting : state;
  }

  void result() const noexcept {}

private:
  Upstream upstream_;
  element_writer writer_;
};

template <class T>
auto elements_from(std::shared_ptr<stream_session> session) {
  return pipeline{[session = std::move(session)](run_scope& scope) {
                    return reading_elements<T>{session, scope};
                  },
                  ""};
}

inline auto elements_to(std::shared_ptr<stream_session> session) {
  return terminal_operation(
      [session = std::move(session)](auto upstream, run_scope& scope) {
        return writing_elements{std::move(upstream), session, scope};
      },
      "");
}

/// Runs `sending`, and tells the other end how it ended, even if it is cancelled.
task<> send_and_end(std::shared_ptr<stream_session> session, task<> sending);

} // namespace weir::detail
