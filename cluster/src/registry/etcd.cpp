#include "etcd_client.hpp"
#include "kinds.hpp"

#include <charconv>

namespace weir::detail {
namespace {

/// The records are under `/weir/NAME/`. Beside them, `/weir/NAME` holds what is added to etcd's
/// revisions to make the cluster's: see `first_revision`.
class etcd_registry final : public registry {
public:
  etcd_registry(const std::vector<std::string>& endpoints, const cluster_options& options)
      : etcd_{endpoints, options.etcd_tls}, root_{"/weir/" + options.name}, prefix_{root_ + '/'},
        brief_{options.lease / 6}, patient_{options.lease * 2 / 3} {}

  task<granted> grant(duration ttl) override {
    const std::uint64_t base = (co_await read_base()).base;
    const auto reply = co_await etcd_.grant(ttl, patient_);
    co_return granted{static_cast<std::uint64_t>(reply.id()),
                      base + static_cast<std::uint64_t>(reply.header().revision())};
  }

  // A leader renews from memory, and may not know yet that it has been replaced. A read needs a
  // quorum, so one in the same term shows that the renewal counted.
  task<bool> renew(std::uint64_t lease) override {
    const auto kept = co_await etcd_.renew(lease, brief_);
    const auto read = co_await etcd_.read(root_, "", brief_);
    if (read.header().raft_term() != kept.header().raft_term()) {
      throw error{errc::connection_lost, "etcd has changed its leader"};
    }
    if (read.kvs().empty() || read.kvs(0).value() != std::to_string(watched_.base)) {
      etcd_.cancel_watch(); // The key has been deleted, so the revisions start from a new base.
    }
    co_return kept.ttl_seconds() > 0;
  }

  task<> revoke(std::uint64_t lease) override { return etcd_.revoke(lease, patient_); }

  task<bool> compare_and_set(record wanted) override {
    const std::uint64_t base = base_ != 0 ? base_ : (co_await read_base()).base;
    if (wanted.revision != 0 && wanted.revision <= base) {
      co_return false;
    }
    wanted.key = prefix_ + wanted.key;
    wanted.revision -= wanted.revision != 0 ? base : 0;
    co_return co_await etcd_.compare_and_set(wanted, patient_);
  }

  task<changes> next_changes() override {
    for (;;) {
      if (!etcd_.watching()) {
        if (auto whole = co_await open_watch()) {
          co_return std::move(*whole);
        }
      }
      const auto reply = co_await etcd_.next_from_watch();
      if (reply.compact_revision() != 0) {
        watched_ = {};
      } else if (reply.canceled()) {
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

  /// The first key after those that begin with `prefix_`.
  [[nodiscard]] std::string prefix_end() const { return root_ + static_cast<char>('/' + 1); }

  [[nodiscard]] record record_of(const etcd::KeyValue& found, bool erased) const {
    return {found.key().substr(prefix_.size()), found.value(),
            watched_.base + static_cast<std::uint64_t>(found.mod_revision()),
            static_cast<std::uint64_t>(found.lease()), erased};
  }

  task<position> read_base() {
    for (;;) {
      const auto found = co_await etcd_.read(root_, "", patient_);
      if (!found.kvs().empty()) {
        const std::string& text = found.kvs(0).value();
        if (std::from_chars(text.data(), text.data() + text.size(), base_).ec != std::errc{}) {
          throw error{errc::invalid_argument, root_ + " in etcd is not a cluster's"};
        }
        co_return position{base_, found.header().revision()};
      }
      const record first{root_, std::to_string(first_revision())};
      co_await etcd_.compare_and_set(first, patient_);
    }
  }

  /// Gives the whole, if the watch cannot go on from where it was.
  task<std::optional<changes>> open_watch() {
    std::optional<changes> whole;
    if (const position present = co_await read_base();
        present.base != watched_.base || present.revision < watched_.revision) {
      const auto all = co_await etcd_.read(prefix_, prefix_end(), patient_);
      watched_ = {present.base, all.header().revision()};
      whole = changes{true, {}};
      for (const etcd::KeyValue& each : all.kvs()) {
        whole->records.push_back(record_of(each, false));
      }
    }
    etcd_.watch(prefix_, prefix_end(), watched_.revision);
    co_return whole;
  }

  etcd_client etcd_;
  std::string root_;
  std::string prefix_;
  duration brief_; // Leaves time to try each of three members, twice, within a lease.
  duration patient_;
  std::uint64_t base_ = 0;
  position watched_;
};

} // namespace

std::unique_ptr<registry> open_etcd(const std::vector<std::string>& endpoints,
                                    const cluster_options& options) {
  return std::make_unique<etcd_registry>(endpoints, options);
}

} // namespace weir::detail
