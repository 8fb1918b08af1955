#include "call_once.hpp"

#include "node_core.hpp"

namespace weir::detail {
namespace {

/// Gives the one frame that a call brings.
class single_reply final : public wire::call_listener {
public:
  explicit single_reply(promise<std::string> reply) noexcept : reply_{std::move(reply)} {}

  void received(std::string bytes) override { reply_.set(std::move(bytes)); }

  void ended(const result<void>& outcome) override {
    reply_.fail(outcome ? error{errc::bad_input, "the node gave no answer"} : outcome.error());
  }

private:
  promise<std::string> reply_;
};

} // namespace

try_future<std::string> call_once(node_core& node, const std::string& address, wire::method which,
                                  wire::frame request) {
  auto [reply, outcome] = make_promise<std::string>();
  if (const auto call = node.transport().dial(address, which)) {
    call->start(std::make_shared<single_reply>(std::move(reply)));
    call->send(std::move(request));
    call->finish();
  } else {
    reply.fail(node.stopped());
  }
  return std::move(outcome).as_result();
}

} // namespace weir::detail
