#include "etcd_client.hpp"

#include "weir/actors/when.hpp"

namespace weir::detail {
namespace {

etcd::Lease id_of(std::uint64_t lease) {
  etcd::Lease made;
  made.set_id(static_cast<std::int64_t>(lease));
  return made;
}

etcd::Txn transaction(const registry::record& wanted) {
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

/// Gives an empty reply if the call named a lease that has ended.
template <class Reply>
task<Reply> unless_ended(task<Reply> sent) {
  auto reply = co_await attempt(std::move(sent));
  co_return !reply && reply.error().code() == errc::not_found ? Reply{}
                                                              : value_or_raise(std::move(reply));
}

task<bool> succeeded(task<etcd::TxnReply> sent) {
  co_return (co_await unless_ended(std::move(sent))).succeeded();
}

} // namespace

// Without the header, a member that is cut off from its peers would keep a watch open, and silent.
etcd_client::etcd_client(std::vector<std::string> endpoints, const tls_options& tls)
    : client_{make_grpc_client({"etcd", std::move(endpoints), tls, {{"hasleader", "true"}}})} {
}

template <class Reply>
task<Reply> etcd_client::call(const char* method, const proto& request, duration timeout) {
  return reply_to<Reply>(client_->call(method, request.SerializeAsString(), timeout), turn_);
}

template <class Reply>
task<Reply> etcd_client::reply_to(std::unique_ptr<grpc_replies> sent, std::uint64_t turn) {
  auto bytes = co_await sent->next().as_result();
  if (!bytes && bytes.error().code() != errc::not_found) {
    move_on(turn);
  }
  co_return parsed<Reply>(value_or_raise(std::move(bytes)));
}

// A member that has frozen says nothing to the watch, so that follows the other calls.
void etcd_client::move_on(std::uint64_t turn) {
  if (turn == turn_) {
    ++turn_;
    client_->move_on();
    cancel_watch();
  }
}

task<etcd::LeaseReply> etcd_client::grant(duration ttl, duration timeout) {
  etcd::Grant request;
  request.set_ttl_seconds(std::chrono::ceil<std::chrono::seconds>(ttl).count());
  return call<etcd::LeaseReply>("/etcdserverpb.Lease/LeaseGrant", request, timeout);
}

task<etcd::LeaseReply> etcd_client::renew(std::uint64_t lease, duration timeout) {
  return call<etcd::LeaseReply>("/etcdserverpb.Lease/LeaseKeepAlive", id_of(lease), timeout);
}

task<> etcd_client::revoke(std::uint64_t lease, duration timeout) {
  co_await unless_ended(
      call<etcd::LeaseReply>("/etcdserverpb.Lease/LeaseRevoke", id_of(lease), timeout));
}

task<etcd::RangeReply> etcd_client::read(const std::string& key, const std::string& end,
                                         duration timeout) {
  etcd::Range request;
  request.set_key(key);
  request.set_range_end(end);
  return call<etcd::RangeReply>("/etcdserverpb.KV/Range", request, timeout);
}

task<bool> etcd_client::compare_and_set(const registry::record& wanted, duration timeout) {
  return succeeded(call<etcd::TxnReply>("/etcdserverpb.KV/Txn", transaction(wanted), timeout));
}

void etcd_client::watch(const std::string& key, const std::string& end,
                        std::int64_t after_revision) {
  etcd::Watch request;
  request.mutable_create()->set_key(key);
  request.mutable_create()->set_range_end(end);
  request.mutable_create()->set_start_revision(after_revision + 1);
  watch_ = client_->call("/etcdserverpb.Watch/Watch", request.SerializeAsString(), forever);
  watch_turn_ = turn_;
}

task<etcd::WatchReply> etcd_client::next_from_watch() {
  auto bytes = co_await watch_->next().as_result();
  if (!bytes) {
    watch_ = nullptr;
    move_on(watch_turn_);
  }
  auto reply = parsed<etcd::WatchReply>(value_or_raise(std::move(bytes)));
  if (reply.canceled() || reply.compact_revision() != 0) {
    watch_ = nullptr;
  }
  co_return reply;
}

void etcd_client::cancel_watch() {
  if (watch_) {
    watch_->cancel();
  }
}

} // namespace weir::detail
