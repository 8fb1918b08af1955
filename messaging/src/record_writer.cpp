#include "weir/messaging/batched.hpp"

namespace weir::messaging {

void record_view::nack(const error& reason) {
  if (!std::exchange(answered_, true)) {
    refusal_ = std::make_unique<error>(reason);
  }
}

void record_writer::write(std::span<record_batch> batches) {
  views_.clear();
  for (const record_batch& batch : batches) {
    for (std::size_t each = 0; each < batch.size(); ++each) {
      views_.emplace_back(batch.payload(each), batch.about(each));
    }
  }
  const auto failure = weir::detail::guarded([this] { write_records(views_); });
  if (!failure && std::ranges::none_of(views_, [](const record_view& each) {
        return each.refusal_ != nullptr;
      })) {
    return;
  }
  auto view = views_.begin();
  for (record_batch& batch : batches) {
    for (; !batch.empty(); ++view) {
      if (record_batch one = batch.take(1); view->answered_ || !failure) {
        one.pass_on(view->refusal_.get());
      }
    }
  }
  if (failure) {
    failure->raise();
  }
}

} // namespace weir::messaging
