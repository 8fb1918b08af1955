#include "weir/messaging/record_batch.hpp"

namespace weir::messaging {
namespace {

/// Passes each answer on to a receipt. `duties[0]` is that of the record `offset`.
class receipt_list final : public record_batch::listener {
public:
  receipt_list(std::vector<receipt> duties, std::size_t offset) noexcept
      : duties_{std::move(duties)}, offset_{offset} {}

  void heard(std::size_t first, std::size_t end, const error* failure) noexcept override {
    for (std::size_t each = first - offset_; each < std::min(end - offset_, duties_.size());) {
      duties_[each++].pass_on(failure);
    }
  }

private:
  std::vector<receipt> duties_;
  std::size_t offset_;
};

} // namespace

void record_block::describe_next(const metadata& about) {
  about_.resize(size());
  about_.push_back(about);
}

void record_block::reserve(std::size_t count, std::size_t bytes) {
  ends_.reserve(count);
  bytes_.reserve(bytes);
}

record_block record_block::take() {
  if (bytes_.size() >= weir::detail::max_batch_bytes) {
    record_block next;
    next.reserve(size(),
                 std::min(bytes_.size() + bytes_.size() / 8, 2 * weir::detail::max_batch_bytes));
    return std::exchange(*this, std::move(next));
  }
  // Fresh memory was last in another core's cache, where many small writes cost far more than one
  // large one. So small records are gathered in memory that stays here.
  record_block copy;
  copy.bytes_ = bytes_;
  copy.ends_ = ends_;
  copy.about_.swap(about_);
  bytes_.clear();
  ends_.clear();
  return copy;
}

record_batch::record_batch(record_block records, std::shared_ptr<listener> source)
    : block_{std::make_shared<const record_block>(std::move(records))},
      listener_{std::move(source)}, end_{block_->size()} {
}

record_batch::record_batch(std::shared_ptr<const record_block> block,
                           std::shared_ptr<listener> source, std::size_t first,
                           std::size_t end) noexcept
    : block_{std::move(block)}, listener_{std::move(source)}, first_{first}, end_{end} {
}

record_batch::record_batch(record_batch&& other) noexcept
    : record_batch{std::move(other.block_), std::move(other.listener_),
                   std::exchange(other.first_, 0), std::exchange(other.end_, 0)} {
}

record_batch& record_batch::operator=(record_batch other) noexcept {
  std::swap(block_, other.block_);
  std::swap(listener_, other.listener_);
  std::swap(first_, other.first_);
  std::swap(end_, other.end_);
  return *this;
}

record_batch::~record_batch() {
  if (listener_ && !empty()) {
    nack(detail::dropped_unanswered());
  }
}

std::size_t record_batch::byte_size() const noexcept {
  return all_payloads().size() + size() * sizeof(std::size_t);
}

std::string_view record_batch::all_payloads() const noexcept {
  if (empty()) {
    return {};
  }
  const std::size_t start = block_->start_of(first_);
  return {block_->bytes_.data() + start, block_->start_of(end_) - start};
}

record_batch record_batch::take(std::size_t count) noexcept {
  if (count >= size()) {
    return std::move(*this);
  }
  first_ += count;
  return {block_, listener_, first_ - count, first_};
}

record record_batch::take_record() {
  record first{std::string{payload(0)}, about(0)};
  first.receipt = take_receipt();
  return first;
}

receipt record_batch::take_receipt() {
  receipt duty;
  if (listener_) {
    duty = receipt::calling([source = listener_, index = first_](const error* failure) {
      source->heard(index, index + 1, failure);
    });
  }
  if (++first_ == end_) {
    *this = {};
  }
  return duty;
}

void record_batch::pass_on(const error* failure) noexcept {
  if (const auto source = std::move(listener_); source && !empty()) {
    source->heard(first_, end_, failure);
  }
  first_ = end_;
  block_ = nullptr;
}

record_batch record_batch::share() {
  record_batch other{block_, nullptr, first_, end_};
  if (listener_) {
    std::vector<receipt> own;
    std::vector<receipt> shares;
    while (!empty()) {
      shares.push_back(own.emplace_back(take_receipt()).share());
    }
    *this = {other.block_, std::make_shared<receipt_list>(std::move(own), other.first_),
             other.first_, other.end_};
    other.listener_ = std::make_shared<receipt_list>(std::move(shares), other.first_);
  }
  return other;
}

void record_batch::divert(std::function<void(record_batch, std::size_t, const error*)> relay) {
  struct diversion final : listener {
    void heard(std::size_t first, std::size_t end, const error* failure) noexcept override {
      call({block, source, first, end}, first - offset, failure);
    }

    decltype(relay) call;
    std::shared_ptr<const record_block> block;
    std::shared_ptr<listener> source;
    std::size_t offset = 0;
  };
  const auto made = std::make_shared<diversion>();
  made->call = std::move(relay);
  made->block = block_;
  made->offset = first_;
  made->source = std::exchange(listener_, made);
}

record_batch detail::packer::take() {
  std::shared_ptr<receipt_list> source;
  if (!duties_.empty()) {
    source = std::make_shared<receipt_list>(std::exchange(duties_, {}), 0);
  }
  return record_batch{block_.take(), std::move(source)};
}

} // namespace weir::messaging
