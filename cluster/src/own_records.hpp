#pragma once

#include "agent.hpp"
#include "lease.hpp"
#include "view.hpp"

namespace weir::detail {

/// The records that a member wants in the registry. It compares them with the view, and writes
/// again until they agree. It lives inside the agent.
class own_records {
public:
  own_records(context& ctx, cluster_core& core, registry& keeper);

  void add(want asked);

  /// Null between leases.
  void set_lease(std::shared_ptr<const lease> held);

private:
  struct wish {
    std::optional<std::string> value;
    if_taken taken = if_taken::wait;
    std::vector<promise<void>> waiters;
    bool writing = false;
    promise<void> look_again;
  };

  task<> follow();
  [[nodiscard]] bool is_mine(const std::optional<record>& found) const;
  [[nodiscard]] bool agrees(const wish& wanted, const std::optional<record>& found) const;

  /// The write that would make the registry agree, if it is this member's to make.
  [[nodiscard]] std::optional<record> next_write(const std::string& key, const wish& wanted) const;

  void review(const std::string& key);
  task<> write(std::string key, wish& wanted);

  context& ctx_;
  cluster_core& core_;
  registry& registry_;
  std::shared_ptr<const lease> lease_;
  std::map<std::string, wish> wishes_;
};

} // namespace weir::detail
