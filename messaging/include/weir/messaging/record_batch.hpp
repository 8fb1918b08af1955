#pragma once

#include "weir/messaging/message.hpp"
#include "weir/streams/source.hpp"

// How connectors move records: many in one block of memory, and answered by runs.
namespace weir::messaging {

/// The payloads, keys and headers of some records.
class record_block {
public:
  void add(std::string_view payload) { ends_.push_back(bytes_.append(payload).size()); }

  void add(std::string_view payload, const metadata& about) {
    if (about.has_metadata()) {
      describe_next(about);
    }
    add(payload);
  }

  [[nodiscard]] std::size_t size() const noexcept { return ends_.size(); }
  [[nodiscard]] bool empty() const noexcept { return ends_.empty(); }

  /// True once it is large enough to be worth handing on, while it still fits in the cache.
  [[nodiscard]] bool full() const noexcept {
    return bytes_.size() >= weir::detail::max_batch_bytes || size() >= max_records;
  }

  void reserve(std::size_t count, std::size_t bytes);

  /// Gives what it holds, and is left empty with room for about as much again.
  [[nodiscard]] record_block take();

private:
  friend class record_batch;

  static constexpr std::size_t max_records = 1024; // A channel's default capacity.

  void describe_next(const metadata& about);

  [[nodiscard]] std::size_t start_of(std::size_t index) const noexcept {
    return index == 0 ? 0 : ends_[index - 1];
  }

  std::string bytes_;
  std::vector<std::size_t> ends_;
  std::vector<metadata> about_; // Up to the last that has any.
  metadata none_;
};

/// Neighbouring records of a block, with the duty to answer each. Any thread may answer, which
/// leaves it empty. Destroying it refuses what it still holds, as with a `receipt`.
///
/// A source of batches should give no more records in one pull than the demand, since that is how a
/// channel keeps to its capacity.
class record_batch {
public:
  class listener {
  public:
    virtual ~listener() = default;

    /// The answer to the block's records from `first` up to, and without, `end`: null for an
    /// acknowledgement. Each record has one. Calls may overlap, and must not block.
    virtual void heard(std::size_t first, std::size_t end, const error* failure) noexcept = 0;
  };

  record_batch() = default;
  explicit record_batch(record_block records, std::shared_ptr<listener> source = {});
  record_batch(record_batch&& other) noexcept;
  record_batch& operator=(record_batch other) noexcept;
  ~record_batch();

  [[nodiscard]] std::size_t size() const noexcept { return end_ - first_; }
  [[nodiscard]] bool empty() const noexcept { return end_ == first_; }
  [[nodiscard]] bool has_source() const noexcept { return listener_ != nullptr; }
  [[nodiscard]] std::size_t byte_size() const noexcept;

  /// These three are valid until the batch is empty.
  [[nodiscard]] std::string_view payload(std::size_t index) const noexcept {
    const std::size_t start = block_->start_of(first_ + index);
    return {block_->bytes_.data() + start, block_->ends_[first_ + index] - start};
  }
  [[nodiscard]] const metadata& about(std::size_t index) const noexcept {
    return first_ + index < block_->about_.size() ? block_->about_[first_ + index] : block_->none_;
  }
  [[nodiscard]] std::string_view all_payloads() const noexcept; ///< End to end.

  /// Splits off the first `count`, or all if there are fewer. It copies no record.
  [[nodiscard]] record_batch take(std::size_t count) noexcept;

  /// Splits off the first, or only the duty to answer it. Neither keeps the block alive.
  [[nodiscard]] record take_record();
  [[nodiscard]] receipt take_receipt();

  void ack() noexcept { pass_on(nullptr); }
  void nack(const error& reason) noexcept { pass_on(&reason); }
  void pass_on(const error* failure) noexcept;

  /// The same records for another reader. The source waits for both.
  [[nodiscard]] record_batch share();

  /// Has each answer go to `relay` instead, with the part of this batch that it is for and the
  /// index where that starts.
  void divert(std::function<void(record_batch, std::size_t, const error*)> relay);

private:
  record_batch(std::shared_ptr<const record_block> block, std::shared_ptr<listener> source,
               std::size_t first, std::size_t end) noexcept;

  std::shared_ptr<const record_block> block_;
  std::shared_ptr<listener> listener_;
  std::size_t first_ = 0;
  std::size_t end_ = 0;
};

/// Copies the records that are ready into batches. It waits for no more.
flow<record, record_batch> packed();

/// Gives each record a payload and a receipt of its own.
flow<record_batch, record> unpacked();

namespace detail {

/// Makes batches of records that have receipts of their own.
class packer {
public:
  void add(std::string_view payload) { block_.add(payload); }

  void add(std::string_view payload, const metadata& about, receipt duty) {
    if (duty) {
      duties_.resize(block_.size());
      duties_.push_back(std::move(duty));
    }
    block_.add(payload, about);
  }

  [[nodiscard]] std::size_t size() const noexcept { return block_.size(); }
  [[nodiscard]] bool empty() const noexcept { return block_.empty(); }
  [[nodiscard]] bool full() const noexcept { return block_.full(); }
  [[nodiscard]] record_batch take();

private:
  record_block block_;
  std::vector<receipt> duties_; // Up to the last that has one.
};

} // namespace detail
} // namespace weir::messaging
