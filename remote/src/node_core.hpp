#pragma once

#include "link/link_table.hpp"
#include "redial_plan.hpp"
#include "tables.hpp"

#include "weir/actors/engine.hpp"
#include "weir/remote/detail/letters.hpp"
#include "weir/remote/detail/node_inspection.hpp"

namespace weir::detail {

/// Begins the name of a packed stream. The rest of that is a secret.
inline constexpr std::string_view packed_prefix = "packed:";

/// Has the node's actor call `then` after a delay.
struct errand : hint {
  duration delay;
  std::function<void()> then;
};

/// What the parts of a node share. Any thread may use it, and it outlives the node's stop for as
/// long as a ref or a stream points to it.
class node_core : public std::enable_shared_from_this<node_core> {
public:
  /// Starts listening, with an actor under `owner` that is the parent of all the node's others.
  static std::shared_ptr<node_core> start(context& owner, const node_options& options,
                                          std::unique_ptr<wire::transport> transport);

  node_core(const node_options& options, std::unique_ptr<wire::transport> transport)
      : options_{options}, transport_{std::move(transport)} {}

  [[nodiscard]] const node_options& options() const noexcept { return options_; }
  [[nodiscard]] const std::string& address() const noexcept { return address_; }
  [[nodiscard]] std::uint64_t incarnation() const noexcept { return incarnation_; }
  [[nodiscard]] const receiver<errand>& actor() const noexcept { return actor_; }
  [[nodiscard]] context& parent() const noexcept;

  [[nodiscard]] wire::transport& transport() const noexcept { return *transport_; }
  [[nodiscard]] export_table& exports() const noexcept { return *exports_; }
  [[nodiscard]] name_map<stream_offer>& offers() noexcept { return offers_; }
  [[nodiscard]] name_map<actor_factory>& factories() noexcept { return factories_; }
  [[nodiscard]] name_map<node_inspection::answerer>& inspectors() noexcept { return inspectors_; }
  [[nodiscard]] session_table& sessions() noexcept { return sessions_; }
  [[nodiscard]] link_table& links() noexcept { return links_; }

  [[nodiscard]] time_point now() const noexcept { return actor_.endpoint().engine().now(); }
  [[nodiscard]] std::uint64_t random() const noexcept {
    return actor_.endpoint().engine().random();
  }

  /// 128 bits that no one can guess, even in a simulation. Nothing may depend on their order.
  [[nodiscard]] static std::string new_token();

  /// Does nothing once the node has stopped.
  void after(duration delay, std::function<void()> then) const;

  /// Runs `work`, which must not throw, in an actor of its own. Drops it if the node has stopped.
  void spawn(task<> work) const;

  v1::ActorRef pack(const exported_actor& exported) const;
  v1::ActorRef pack(const any_ref& actor, const protocol_codec& codec) const;

  /// A node listens before its owner has offered anything, so at first a caller is told to retry.
  [[nodiscard]] bool is_starting() const noexcept;
  [[nodiscard]] error missing(std::string_view kind, std::string_view name) const;
  [[nodiscard]] error stopped() const;
  [[nodiscard]] error unreachable(const error& last) const;

  /// Ends every stream and link, and lets go of all that was offered.
  void retire();

private:
  node_options options_;
  std::unique_ptr<wire::transport> transport_;
  receiver<errand> actor_;
  std::uint64_t incarnation_ = 0;
  time_point started_;
  std::string address_;

  std::shared_ptr<export_table> exports_ = std::make_shared<export_table>();
  name_map<stream_offer> offers_;
  name_map<actor_factory> factories_;
  name_map<node_inspection::answerer> inspectors_; // At most one, with no name.
  session_table sessions_;
  link_table links_{*this};
};

} // namespace weir::detail
