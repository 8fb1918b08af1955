#pragma once

#include "fabric.hpp"

#include <deque>

namespace weir::detail::simulated {

/// One call between two hosts, with a queue of events in each direction.
class connection : public std::enable_shared_from_this<connection> {
public:
  connection(std::shared_ptr<fabric> wires, std::uint64_t number, std::shared_ptr<station> from,
             std::string to, wire::method which);

  std::shared_ptr<wire::call> client() { return {shared_from_this(), &client_}; }

  [[nodiscard]] bool joins(const std::string& one, const std::string& other) const;
  [[nodiscard]] bool touches(const station& host) const;

  /// True if `host` has an end of this that it has not finished.
  [[nodiscard]] bool left_open_by(const station& host) const;

  /// Ends both sides, and loses what is on the way.
  void reset();

  /// Acts on a change in what the fabric lets pass.
  void review();

  /// Lets go of the listeners without telling them.
  void drop() noexcept;

private:
  class side final : public wire::call {
  public:
    explicit side(connection& owner) noexcept : owner_{owner} {}

    void start(std::shared_ptr<wire::call_listener> given) override;
    void send(wire::frame bytes) override;
    void finish(result<void> outcome) override;
    void cancel() override;
    [[nodiscard]] std::size_t unsent_bytes() const override { return unsent; }
    [[nodiscard]] std::string caller() const override { return {}; }

    /// Has `event` happen at the other side, after what was posted before.
    void post(std::function<void(side& other)> event);
    void schedule_delivery();
    void end(const result<void>& outcome);
    void end_soon(const char* why);

    std::shared_ptr<station> host;
    std::shared_ptr<wire::call_listener> listener;
    std::deque<std::function<void(side&)>> on_the_way;
    std::size_t unsent = 0;
    bool finished = false;

  private:
    [[nodiscard]] side& other() const noexcept {
      return this == &owner_.client_ ? owner_.server_ : owner_.client_;
    }

    connection& owner_;
  };

  void arrive();
  [[nodiscard]] bool carries_from(const side& sender) const;
  void time_out();

  std::shared_ptr<fabric> wires_;
  std::uint64_t number_;
  std::string to_;
  wire::method which_;
  side client_{*this};
  side server_{*this};
  bool cut_off_ = false; // In either direction.
  std::uint64_t partitions_ = 0;
};

} // namespace weir::detail::simulated
