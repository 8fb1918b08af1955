#pragma once

#include "ends.hpp"

#include <deque>
#include <mutex>

namespace weir::messaging::detail {

/// The records of one `ChannelBatch`, or those that wait to be put in one.
using parcel = std::deque<record_batch>;

/// A refusal that no source would hear fails the stream instead.
inline void refuse(record_batch records, const error& reason) {
  if (!records.has_source()) {
    reason.raise();
  }
  records.nack(reason);
}

/// The parcels that have been sent. Sending and hearing run in different actors.
class in_flight {
public:
  void add(parcel sent) {
    const std::scoped_lock lock{mutex_};
    parcels_.push_back(std::move(sent));
  }

  void hear(const v1::ChannelVerdict& verdict) {
    parcel sent = oldest();
    std::map<std::size_t, const v1::ChannelVerdict::Refusal*> refusals;
    for (const auto& each : verdict.refusals()) {
      refusals.emplace(each.index(), &each);
    }
    std::size_t count = 0;
    for (const record_batch& part : sent) {
      count += part.size();
    }
    if (!refusals.empty() && refusals.rbegin()->first >= count) {
      throw error{errc::bad_input, "the other node refused a record that was not sent"};
    }
    std::size_t index = 0;
    std::optional<error> going;
    for (record_batch& part : sent) {
      for (const std::size_t end = index + part.size();
           !refusals.empty() && refusals.begin()->first < end; ++index) {
        const auto& refusal = *refusals.extract(refusals.begin()).mapped();
        part.take(refusal.index() - index).ack();
        index = refusal.index();
        if (record_batch one = part.take(1); refusal.send_again()) {
          going.emplace(errc::connection_lost, refusal.reason());
        } else {
          refuse(std::move(one), {errc::failed, refusal.reason()});
        }
      }
      index += part.size();
      part.ack();
    }
    if (going) {
      going->raise();
    }
  }

  void drop_all() {
    const std::scoped_lock lock{mutex_};
    parcels_.clear();
  }

private:
  parcel oldest() {
    const std::scoped_lock lock{mutex_};
    if (parcels_.empty()) {
      throw error{errc::bad_input, "the other node answered a batch that was not sent"};
    }
    parcel sent = std::move(parcels_.front());
    parcels_.pop_front();
    return sent;
  }

  std::mutex mutex_;
  std::deque<parcel> parcels_;
};

} // namespace weir::messaging::detail
