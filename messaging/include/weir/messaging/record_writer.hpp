#pragma once

#include "weir/messaging/batched.hpp"

namespace weir::messaging {

/// A record while it is being written. Its first answer counts, once the write is over.
class record_view {
public:
  record_view(std::string_view bytes, const metadata& fields) noexcept
      : payload{bytes}, about{fields} {}

  void ack() noexcept { answered_ = true; }
  void nack(const error& reason);

  std::string_view payload;
  const metadata& about;

private:
  friend class record_writer;

  bool answered_ = false;
  std::unique_ptr<error> refusal_;
};

/// What `batched<record_batch>` needs, for a client that takes records one by one.
class record_writer : public batch_writer<record_batch> {
public:
  void write(std::span<record_batch> batches) final;

private:
  /// As `batch_writer::write`.
  virtual void write_records(std::span<record_view> records) = 0;

  std::vector<record_view> views_;
};

} // namespace weir::messaging
