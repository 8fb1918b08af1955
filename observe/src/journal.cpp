#include "journal.hpp"

#include "weir/observe/detail/text.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t max_incidents = 30;

const char* name_of(errc reason) {
  switch (reason) {
  case errc::stopped:
    return "stopped";
  case errc::mailbox_full:
    return "mailbox_full";
  case errc::unreachable:
    return "unreachable";
  case errc::timeout:
    return "late_reply";
  case errc::wrong_type:
    return "wrong_type";
  case errc::limit_exceeded:
    return "too_large";
  case errc::bad_input:
    return "unreadable";
  default:
    return "other";
  }
}

} // namespace

void journal::tell(owned<letter> message) noexcept {
  event& happened = static_cast<letter_of<event>&>(*message).message;
  const std::scoped_lock lock{mutex_};
  if (auto* lost = std::get_if<dead_letter>(&happened)) {
    lost_letters& kind = lost_[{lost->message_type, lost->reason}];
    kind = {kind.count + 1, std::move(lost->recipient)};
    return;
  }
  if (auto* failure = std::get_if<crash>(&happened)) {
    ++totals_[failure->actor_type].crashes;
    // Only the text is kept, since the exception may own anything.
    failure->cause = error{failure->cause.code(), failure->cause.what()};
  } else {
    ++totals_[std::get<restart>(happened).actor_type].restarts;
  }
  incidents_.push_front({unix_seconds(), std::move(happened)});
  if (incidents_.size() > max_incidents) {
    incidents_.pop_back();
  }
}

void journal::write(v1::NodeReport& into) const {
  const std::scoped_lock lock{mutex_};
  for (const auto& [moment, happened] : incidents_) {
    v1::Incident& row = *into.add_incidents();
    const auto* failure = std::get_if<crash>(&happened);
    row.set_unix_seconds(moment);
    row.set_kind(failure != nullptr ? "crash" : "restart");
    row.set_path(
        printable_name(failure != nullptr ? failure->path : std::get<restart>(happened).path));
    row.set_text(printable(to_string(happened)));
  }
  for (const auto& [kind, lost] : lost_) {
    v1::DeadLetters& row = *into.add_dead_letter_kinds();
    row.set_message(printable_name(kind.first));
    row.set_reason(name_of(kind.second));
    row.set_count(lost.count);
    row.set_last_recipient(printable_name(lost.last_recipient));
  }
}

std::map<std::string_view, journal::type_total> journal::totals_by_type() const {
  const std::scoped_lock lock{mutex_};
  return totals_;
}

} // namespace weir::detail
