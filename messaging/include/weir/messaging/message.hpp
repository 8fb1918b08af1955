#pragma once

#include "weir/messaging/receipt.hpp"
#include "weir/streams/stage.hpp"

#include <map>
#include <string>

namespace weir::messaging {

using header_map = std::map<std::string, std::string, std::less<>>;

/// A message's key and headers. Copies are cheap, and changing one leaves the others alone.
class metadata {
public:
  metadata() = default;
  explicit metadata(std::string key, header_map headers = {});

  /// Empty if there is none.
  [[nodiscard]] const std::string& key() const noexcept { return read().key; }
  [[nodiscard]] const header_map& headers() const noexcept { return read().headers; }
  [[nodiscard]] std::optional<std::string_view> header(std::string_view name) const;
  [[nodiscard]] bool has_metadata() const noexcept { return fields_ != nullptr; }

  void set_key(std::string key);
  void set_header(std::string name, std::string value);

private:
  struct fields {
    std::string key;
    header_map headers;
  };

  [[nodiscard]] const fields& read() const noexcept;

  std::shared_ptr<const fields> fields_;
};

/// A payload with its key, its headers and the duty to answer its source. See `receipt`.
template <class T>
class message : public metadata {
public:
  using payload_type = T;

  explicit message(T value, metadata about = {}, messaging::receipt duty = {})
      : metadata{std::move(about)}, payload{std::move(value)}, receipt{std::move(duty)} {}

  void ack() noexcept { receipt.ack(); }
  void nack(const error& reason) noexcept { receipt.nack(reason); }

  /// A message made from this one, with its key and headers. The source waits for both.
  template <class U>
  [[nodiscard]] message<U> with(U value) const& {
    return message<U>{std::move(value), *this, receipt.share()};
  }

  /// The same, in place of this one.
  template <class U>
  [[nodiscard]] message<U> with(U value) && {
    return message<U>{std::move(value), static_cast<metadata&&>(*this), std::move(receipt)};
  }

  [[nodiscard]] std::size_t byte_size() const { return sizeof(message) + bytes_of(payload); }

  T payload;
  messaging::receipt receipt;
};

/// A message as connectors see it: its payload is bytes.
using record = message<std::string>;

namespace detail {

template <class T>
struct payload_of : std::type_identity<T> {};

template <class T>
struct payload_of<message<T>> : std::type_identity<T> {};

/// `T`, whether it is given bare or in a message.
template <class T>
using payload_t = typename payload_of<T>::type;

template <class T>
concept is_message = !std::same_as<T, payload_t<T>>;

} // namespace detail
} // namespace weir::messaging
