#pragma once

#include "cast.hpp"

#include <weir/v1/node.pb.h>

namespace cast {

/// The far end of one call, played by the test.
class line final : public weir::wire::call {
public:
  void say(const std::string& bytes);
  void close_input();
  void end(const weir::result<void>& how);

  /// Gives the node the events that it is owed. Returns true if there were any.
  bool catch_up();

  std::vector<std::string> heard;
  std::optional<weir::result<void>> outcome; ///< Once the node has finished or cancelled.
  bool reads = true;                         ///< If not, what the node sends never leaves.

private:
  void start(std::shared_ptr<weir::wire::call_listener> listener) override;
  void send(weir::wire::frame bytes) override;
  void finish(weir::result<void> how) override;
  void cancel() override;
  [[nodiscard]] std::size_t unsent_bytes() const override { return unsent_; }
  [[nodiscard]] std::string caller() const override { return {}; }

  std::shared_ptr<weir::wire::call_listener> listener_;
  std::size_t unsent_ = 0;
  bool input_closed_ = false;
};

/// A real node, with `offer_all` and a clerk exposed as "clerk", whose peer can say anything.
/// The clerk's mailbox is soon full. An address that is not the peer's cannot be dialled.
class puppet {
public:
  static constexpr std::uint64_t incarnation = 77;
  static constexpr const char* address = "puppet:1";

  explicit puppet(const weir::node_options& options = {});
  puppet(const puppet&) = delete;
  puppet& operator=(const puppet&) = delete;
  ~puppet();

  line& call(weir::wire::method which);

  /// A link that is past its greeting.
  line& link(std::uint64_t epoch = 1);

  /// A clerk that the peer claims to have.
  [[nodiscard]] weir::v1::ActorRef far_clerk() const;

  /// Runs until the node has nothing more to do or say.
  void settle();

  weir::test::world world;
  std::vector<std::shared_ptr<line>> lines; ///< In the order that either side made them.
  std::function<void(weir::wire::incoming_call)> accept;
  weir::node node;
  clerk_ref desk;
  weir::v1::ActorRef packed_desk;
};

/// Frames of a link with one item, which join by `+`.
std::string control(const std::string& text, std::uint64_t channel = 0, std::uint64_t ask = 0);
std::string message(std::uint64_t channel, std::uint64_t type, const std::string& payload,
                    std::uint64_t ask = 0);
std::string bind_to(std::uint64_t channel, const std::string& token);

/// Declares the clerk's signatures as the types 1 to 5.
std::string declarations();

/// A frame of a stream, from Protobuf's text format.
std::string stream_frame(const std::string& text);

/// Opens a stream of `offer_all`. `more` has further fields of the `Open`.
std::string opening(const std::string& name, const std::string& more = {});

} // namespace cast
