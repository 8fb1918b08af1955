#pragma once

#include "weir/messaging/connector.hpp"

#include <span>

// Makes a sink of a client library that blocks.
namespace weir::messaging {

/// One connection. It is made and called on the pool for blocking work, one call at a time.
class batch_writer {
public:
  virtual ~batch_writer() = default;

  /// Returns once the records are safe, having refused any that the system rejects. The rest are
  /// then acknowledged. A throw fails the stream, and drops those not yet answered.
  virtual void write(std::span<record_batch> batches) = 0;
};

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

/// A writer that takes records one by one, and may answer them in any order.
class record_writer : public batch_writer {
public:
  void write(std::span<record_batch> batches) final;

private:
  /// As `batch_writer::write`.
  virtual void write_records(std::span<record_view> records) = 0;

  std::vector<record_view> views_;
};

using open_writer = std::function<std::unique_ptr<batch_writer>()>;

/// The sink that gives up to `batch` records at a time, or about 8 MiB, to the writer that `open`
/// makes for each run. A cancel does not interrupt a write, but leaves it unacknowledged.
/// A failure of upstream follows the write of what came before it. A refusal that has no source to
/// hear it fails the stream.
sink<record_batch> batched(open_writer open, std::size_t batch, on_ready ready = {});

} // namespace weir::messaging
