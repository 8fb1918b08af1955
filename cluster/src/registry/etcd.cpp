#include "etcd_client.hpp"
#include "kinds.hpp"
#include "remote/src/wire_format.hpp"

#include "weir/actors/when.hpp"
#include <weir/etcd/etcd.pb.h>

#include <charconv>

namespace weir::detail {
namespace {

constexpr const char* grant_method = "/etcdserverpb.Lease/LeaseGrant";
constexpr const char* renew_method = "/etcdserverpb.Lease/LeaseKeepAlive";
constexpr const char* revoke_method = "/etcdserverpb.Lease/LeaseRevoke";
constexpr const char* range_method = "/etcdserverpb.KV/Range";
constexpr const char* txn_method = "/etcdserverpb.KV/Txn";
constexpr const char* watch_method = "/etcdserverpb.Watch/Watch";

/// The records are under `/weir/NAME/`. Beside them, `/weir/NAME` holds what is added to etcd's
/// revisions to make the cluster's: see `first_revision`.
class etcd_registry final : public registry {
public:
  etcd_registry(const std::vector<std::string>& endpoints, const cluster_options& options)
      : client_{make_etcd_client(endpoints, options.etcd_tls)}, root_{"/weir/" + options.name},
        prefix_{root_ + '/'}, brief_{options.lease / 6}, patient_{options.lease * 2 / 3} {}

  task<granted> grant(duration ttl) override {
    const std::uint64_t base = (co_await read_base()).base;
    etcd::Grant request;
    request.set_ttl_seconds(std::chrono::ceil<std::chrono::seconds>(ttl).count());
    const auto reply = co_await call<etcd::LeaseReply>(grant_method, request, patient_);
    co_return granted{static_cast<std::uint64_t>(reply.id()),
                      base + static_cast<std::uint64_t>(reply.header().revision())};
  }

  // A leader renews from memory, and may not know yet that it has been replaced. A read needs a
  // quorum, so one in the same term shows that the renewal counted.
  task<bool> renew(std::uint64_t lease) override {
    const auto kept = co_await call<etcd::LeaseReply>(renew_method, id_of(lease), brief_);
    const auto read = co_await call<etcd::RangeReply>(range_method, range(root_, ""), brief_);
    if (read.header().raft_term() != kept.header().raft_term()) {
      throw error{errc::connection_lost, "etcd has changed its leader"};
    }
    if (watch_ && (read.kvs().empty() || read.kvs(0).value() != std::to_string(watched_.base))) {
      watch_->cancel(); // The key has been deleted, so the revisions start from a new base.
    }
    co_return kept.ttl_seconds() > 0;
  }

  task<> revoke(std::uint64_t lease) override {
    co_await unless_ended(call<etcd::LeaseReply>(revoke_method, id_of(lease), patient_));
  }

  task<bool> compare_and_set(record wanted) override {
    const std::uint64_t base = base_ != 0 ? base_ : (co_await read_base()).base;
    if (wanted.revision != 0 && wanted.revision <= base) {
      co_return false;
    }
    wanted.key = prefix_ + wanted.key;
    wanted.revision -= wanted.revision != 0 ? base : 0;
    const auto reply =
        co_await unless_ended(call<etcd::TxnReply>(txn_method, transaction(wanted), patient_));
    co_return reply && reply->succeeded();
  }

  task<changes> next_changes() override {
    for (;;) {
      if (!watch_) {
        if (auto whole = co_await open_watch()) {
          co_return std::move(*whole);
        }
      }
      const auto reply = co_await next_from_watch();
      if (reply.compact_revision() != 0) {
        watch_ = nullptr;
        watched_ = {};
      } else if (reply.canceled()) {
        watch_ = nullptr;
        throw error{errc::connection_lost, "etcd cancelled the watch: " + reply.cancel_reason()};
      } else if (!reply.events().empty()) {
        changes news;
        for (const auto& each : reply.events()) {
          news.records.push_back(
              record_of(each.kv(), each.type() == etcd::WatchReply::Event::DELETE));
          watched_.revision = each.kv().mod_revision();
        }
        co_return news;
      }
    }
  }

private:
  struct position {
    std::uint64_t base = 0;
    std::int64_t revision = 0;
  };

  static etcd::Lease id_of(std::uint64_t lease) {
    etcd::Lease made;
    made.set_id(static_cast<std::int64_t>(lease));
    return made;
  }

  static etcd::Range range(const std::string& key, const std::string& end) {
    etcd::Range made;
    made.set_key(key);
    made.set_range_end(end);
    return made;
  }

  static etcd::Txn transaction(const record& wanted) {
    etcd::Txn made;
    etcd::Compare& test = *made.add_compare();
    test.set_target(etcd::Compare::MOD);
    test.set_key(wanted.key);
    test.set_mod_revision(static_cast<std::int64_t>(wanted.revision));
    if (wanted.erased) {
      made.add_success()->mutable_erase()->set_key(wanted.key);
    } else {
      etcd::Put& put = *made.add_success()->mutable_put();
      put.set_key(wanted.key);
      put.set_value(wanted.value);
      put.set_lease(static_cast<std::int64_t>(wanted.lease));
    }
    return made;
  }

  /// The first key after those that begin with `prefix_`.
  [[nodiscard]] std::string prefix_end() const { return root_ + static_cast<char>('/' + 1); }

  [[nodiscard]] record record_of(const etcd::KeyValue& found, bool erased) const {
    return {found.key().substr(prefix_.size()), found.value(),
            watched_.base + static_cast<std::uint64_t>(found.mod_revision()),
            static_cast<std::uint64_t>(found.lease()), erased};
  }

  template <class Reply>
  task<Reply> call(const char* method, const proto& request, duration timeout) {
    return reply_to<Reply>(client_->call(method, request.SerializeAsString(), timeout),
                           client_->turn());
  }

  template <class Reply>
  task<Reply> reply_to(std::unique_ptr<etcd_call> sent, std::uint64_t turn) {
    auto bytes = co_await sent->next().as_result();
    if (!bytes && bytes.error().code() != errc::not_found) {
      move_on(turn);
    }
    co_return parsed<Reply>(value_or_raise(std::move(bytes)));
  }

  /// Gives nothing if the call named a lease that has ended.
  template <class Reply>
  static task<std::optional<Reply>> unless_ended(task<Reply> sent) {
    auto reply = co_await attempt(std::move(sent));
    if (!reply && reply.error().code() == errc::not_found) {
      co_return std::nullopt;
    }
    co_return value_or_raise(std::move(reply));
  }

  // A member that has frozen says nothing to the watch, so that follows the other calls.
  void move_on(std::uint64_t turn) {
    client_->move_on(turn);
    if (watch_ && watch_turn_ != client_->turn()) {
      watch_->cancel();
    }
  }

  task<position> read_base() {
    for (;;) {
      const auto found = co_await call<etcd::RangeReply>(range_method, range(root_, ""), patient_);
      if (!found.kvs().empty()) {
        const std::string& text = found.kvs(0).value();
        if (std::from_chars(text.data(), text.data() + text.size(), base_).ec != std::errc{}) {
          throw error{errc::invalid_argument, root_ + " in etcd is not a cluster's"};
        }
        co_return position{base_, found.header().revision()};
      }
      const etcd::Txn first = transaction({root_, std::to_string(first_revision())});
      co_await call<etcd::TxnReply>(txn_method, first, patient_);
    }
  }

  /// Gives the whole, if the watch cannot go on from where it was.
  task<std::optional<changes>> open_watch() {
    std::optional<changes> whole;
    if (const position present = co_await read_base();
        present.base != watched_.base || present.revision < watched_.revision) {
      const auto all =
          co_await call<etcd::RangeReply>(range_method, range(prefix_, prefix_end()), patient_);
      watched_ = {present.base, all.header().revision()};
      whole = changes{true, {}};
      for (const etcd::KeyValue& each : all.kvs()) {
        whole->records.push_back(record_of(each, false));
      }
    }
    etcd::Watch request;
    request.mutable_create()->set_key(prefix_);
    request.mutable_create()->set_range_end(prefix_end());
    request.mutable_create()->set_start_revision(watched_.revision + 1);
    watch_ = client_->call(watch_method, request.SerializeAsString(), forever);
    watch_turn_ = client_->turn();
    co_return whole;
  }

  task<etcd::WatchReply> next_from_watch() {
    auto bytes = co_await watch_->next().as_result();
    if (!bytes) {
      watch_ = nullptr;
      move_on(watch_turn_);
    }
    co_return parsed<etcd::WatchReply>(value_or_raise(std::move(bytes)));
  }

  std::unique_ptr<etcd_client> client_;
  std::string root_;
  std::string prefix_;
  duration brief_; // Leaves time to try each of three members, twice, within a lease.
  duration patient_;
  std::uint64_t base_ = 0;

  std::unique_ptr<etcd_call> watch_;
  std::uint64_t watch_turn_ = 0;
  position watched_;
};

} // namespace

std::unique_ptr<registry> open_etcd(const std::vector<std::string>& endpoints,
                                    const cluster_options& options) {
  return std::make_unique<etcd_registry>(endpoints, options);
}

} // namespace weir::detail
