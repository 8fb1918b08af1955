#include "weir/streams/digest.hpp"

#include "weir/streams/run.hpp"

#include <openssl/evp.h>

#include <array>

namespace weir {
namespace {

class hashing {
public:
  hashing() { expect(state_ && ::EVP_DigestInit_ex(state_.get(), ::EVP_sha256(), nullptr) == 1); }

  bool operator()(std::string&& piece) {
    expect(::EVP_DigestUpdate(state_.get(), piece.data(), piece.size()) == 1);
    return true;
  }

  std::string result() {
    std::array<unsigned char, 32> digest{};
    expect(::EVP_DigestFinal_ex(state_.get(), digest.data(), nullptr) == 1);
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text;
    for (const unsigned byte : digest) {
      text += {digits[byte / 16], digits[byte % 16]};
    }
    return text;
  }

private:
  static void expect(bool worked) {
    if (!worked) {
      throw error{errc::failed, "OpenSSL cannot compute SHA-256"};
    }
  }

  std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> state_{::EVP_MD_CTX_new(), &::EVP_MD_CTX_free};
};

} // namespace

sink<std::string, std::string> sha256() {
  return consumer_operation([](std::type_identity<std::string>) { return hashing{}; });
}

} // namespace weir
