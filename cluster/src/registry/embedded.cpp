#include "kinds.hpp"
#include "seed.hpp"

#include "weir/actors/when.hpp"

namespace weir::detail {
namespace {

class embedded_registry final : public registry {
public:
  embedded_registry(peer host, seed_ref local, std::string cluster)
      : host_{std::move(host)}, seed_{std::move(local)}, cluster_{std::move(cluster)} {}

  task<granted> grant(duration ttl) override {
    v1::GrantLease request;
    request.set_cluster(cluster_);
    request.set_ttl_microseconds(static_cast<std::uint64_t>(ttl / std::chrono::microseconds{1}));
    request.set_seen(seen_);
    const std::uint64_t revision = (co_await ask(std::move(request))).revision();
    co_return granted{revision, revision};
  }

  task<bool> renew(std::uint64_t lease) override {
    v1::RenewLease request;
    request.set_lease(lease);
    co_return (co_await ask(std::move(request))).done();
  }

  task<> revoke(std::uint64_t lease) override {
    v1::RevokeLease request;
    request.set_lease(lease);
    co_await ask(std::move(request));
  }

  task<bool> compare_and_set(record wanted) override {
    v1::CompareAndSet request;
    to_wire(wanted, *request.mutable_record());
    co_return (co_await ask(std::move(request))).done();
  }

  task<changes> next_changes() override {
    const v1::RegistryChanges answer = co_await ask(position_);
    position_.set_epoch(answer.epoch());
    position_.set_revision(answer.revision());
    seen_ = std::max(seen_, answer.revision());
    changes news{answer.whole(), {}};
    for (const v1::RegistryRecord& each : answer.records()) {
      news.records.push_back(from_wire(each));
    }
    co_return news;
  }

private:
  template <class Request, class Reply = reply_to<Request, seed_ref::protocol>>
  task<Reply> ask(Request request) {
    auto outcome = co_await attempt(ask_seed(std::move(request)));
    if (!outcome) {
      explain(outcome.error()).raise();
    }
    co_return std::move(*outcome);
  }

  // A seed that stops drops the polls that it holds, and refuses what comes after.
  [[nodiscard]] error explain(const error& failure) const {
    const std::string gone = "the seed " + host_.address() + " has gone";
    if (failure.code() == errc::connection_lost) {
      return {failure.code(), gone + " or is cut off: " + failure.what()};
    }
    return failure.code() == errc::broken_promise || failure.code() == errc::stopped
               ? error{errc::unreachable, gone}
               : failure;
  }

  // It needs no deadline, since a lost link ends it. Nor is a reply that comes late a dead letter.
  template <class Request, class Reply = reply_to<Request, seed_ref::protocol>>
  task<Reply> ask_seed(Request request) {
    if (!seed_ || !seed_.endpoint().alive()) {
      seed_ = co_await host_.find<seed_ref::protocol>(seed_name);
    }
    auto [reply, answer] = make_promise<Reply>();
    seed_.forward(std::move(request), std::move(reply));
    co_return co_await std::move(answer);
  }

  peer host_;
  seed_ref seed_;
  std::string cluster_;
  v1::Poll position_;
  std::uint64_t seen_ = 0;
};

} // namespace

std::unique_ptr<registry> open_embedded(context& owner, const node& self,
                                        const cluster_options& options) {
  const peer host = self.peer(options.registry.empty() ? self.address() : options.registry);
  const bool is_seed = host.address() == self.address();
  return std::make_unique<embedded_registry>(
      host, is_seed ? start_seed(owner, self, options) : seed_ref{}, options.name);
}

} // namespace weir::detail
