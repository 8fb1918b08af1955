#include "certs.hpp"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <sstream>

namespace weir::tool {
namespace {

namespace fs = std::filesystem;

constexpr const char* authority_name = "authority";
constexpr int authority_days = 3650;

template <auto Free>
struct freeing {
  void operator()(auto* held) const noexcept { Free(held); }
};

template <class T, auto Free>
using handle = std::unique_ptr<T, freeing<Free>>;

struct identity {
  handle<EVP_PKEY, EVP_PKEY_free> key;
  handle<X509, X509_free> certificate;
};

template <class Outcome>
Outcome checked(Outcome outcome, const std::string& action) {
  if (!outcome) {
    const char* reason = ERR_reason_error_string(ERR_get_error());
    throw std::runtime_error{
        fmt::format("cannot {}: {}", action, reason != nullptr ? reason : "OpenSSL failed")};
  }
  return outcome;
}

bool is_plain(const std::string& name, std::string_view also = "") {
  return !name.empty() && name.size() <= 64 && std::ranges::all_of(name, [&](char each) {
    return std::isalnum(static_cast<unsigned char>(each)) != 0 || each == '.' || each == '-'
           || each == '_' || also.find(each) != std::string_view::npos;
  });
}

/// Gives the node's name, and its hosts as OpenSSL's subjectAltName.
std::pair<std::string, std::string> read_node(const std::string& text) {
  const std::string name = text.substr(0, text.find('='));
  std::istringstream hosts{text.substr(text.find('=') + 1)};
  std::string names;
  for (std::string host; std::getline(hosts, host, ',');) {
    const handle<ASN1_OCTET_STRING, ASN1_OCTET_STRING_free> address{a2i_IPADDRESS(host.c_str())};
    if (!address && !is_plain(host, "*")) {
      throw std::runtime_error{fmt::format("\"{}\" is not a host name or an IP address", host)};
    }
    names += fmt::format("{}{}:{}", names.empty() ? "" : ",", address ? "IP" : "DNS", host);
  }
  if (!is_plain(name) || name == authority_name || names.empty()) {
    throw std::runtime_error{fmt::format(
        "\"{}\" is not NAME or NAME=HOST,HOST, with a name of letters, digits, dots and "
        "dashes that is not \"{}\"",
        text, authority_name)};
  }
  return {name, names};
}

/// Signed by `issuer`, or by itself if that is null.
identity issue(const std::string& name, int days, const identity* issuer,
               const std::map<int, std::string>& extensions) {
  identity made{{checked(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), "make a key"), {}},
                {checked(X509_new(), "make a certificate"), {}}};
  X509* certificate = made.certificate.get();
  const identity& signer = issuer != nullptr ? *issuer : made;
  const handle<BIGNUM, BN_free> serial{BN_new()};
  checked(BN_rand(serial.get(), 127, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) == 1
              && BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(certificate)) != nullptr
              && X509_set_version(certificate, X509_VERSION_3) == 1
              && X509_set_pubkey(certificate, made.key.get()) == 1 &&
              // From yesterday, for machines whose clocks are behind.
              X509_time_adj_ex(X509_getm_notBefore(certificate), -1, 0, nullptr) != nullptr
              && X509_time_adj_ex(X509_getm_notAfter(certificate), days, 0, nullptr) != nullptr
              && X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_UTF8,
                                            reinterpret_cast<const unsigned char*>(name.c_str()),
                                            -1, -1, 0)
                     == 1
              && X509_set_issuer_name(certificate, X509_get_subject_name(signer.certificate.get()))
                     == 1,
          "fill in a certificate");
  X509V3_CTX context{};
  X509V3_set_ctx(&context, signer.certificate.get(), certificate, nullptr, nullptr, 0);
  for (const auto& [kind, value] : extensions) {
    const handle<X509_EXTENSION, X509_EXTENSION_free> extension{
        X509V3_EXT_conf_nid(nullptr, &context, kind, value.c_str())};
    checked(extension && X509_add_ext(certificate, extension.get(), -1) == 1, "add " + value);
  }
  checked(X509_sign(certificate, signer.key.get(), EVP_sha256()), "sign a certificate");
  return made;
}

handle<BIO, BIO_free> open_file(const fs::path& path, int flags, mode_t mode = 0) {
  const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC, mode);
  if (descriptor < 0) {
    throw std::system_error{errno, std::generic_category(), "cannot open " + path.string()};
  }
  return handle<BIO, BIO_free>{BIO_new_fd(descriptor, BIO_CLOSE)};
}

std::array<fs::path, 2> files_of(const fs::path& folder, const std::string& name) {
  return {folder / (name + ".crt"), folder / (name + ".key")};
}

identity load(const std::array<fs::path, 2>& files) {
  identity found;
  found.certificate.reset(
      checked(PEM_read_bio_X509(open_file(files[0], O_RDONLY).get(), nullptr, nullptr, nullptr),
              "read " + files[0].string()));
  found.key.reset(checked(
      PEM_read_bio_PrivateKey(open_file(files[1], O_RDONLY).get(), nullptr, nullptr, nullptr),
      "read " + files[1].string()));
  checked(X509_check_private_key(found.certificate.get(), found.key.get()),
          "use " + files[1].string());
  return found;
}

void save(const identity& made, const std::array<fs::path, 2>& files,
          std::vector<fs::path>& written) {
  constexpr int create = O_WRONLY | O_CREAT | O_EXCL;
  checked(PEM_write_bio_PrivateKey(open_file(files[1], create, 0600).get(), made.key.get(), nullptr,
                                   nullptr, 0, nullptr, nullptr),
          "write " + files[1].string());
  checked(PEM_write_bio_X509(open_file(files[0], create, 0644).get(), made.certificate.get()),
          "write " + files[0].string());
  written.insert(written.end(), files.begin(), files.end());
}

} // namespace

std::vector<fs::path> make_certs(const certs_request& request) {
  const auto exists = [](const fs::path& path) { return fs::exists(path); };
  std::map<std::string, std::string> nodes;
  for (const std::string& each : request.nodes) {
    const auto [node, is_new] = nodes.insert(read_node(each));
    if (!is_new || std::ranges::any_of(files_of(request.folder, node->first), exists)) {
      throw std::runtime_error{
          fmt::format("{} has a certificate for {} already; delete it to make another",
                      request.folder.string(), node->first)};
    }
  }

  fs::create_directories(request.folder);
  std::vector<fs::path> written;
  const auto authority_files = files_of(request.folder, authority_name);
  if (std::ranges::none_of(authority_files, exists)) {
    save(issue("Weir authority", authority_days, nullptr,
               {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                {NID_key_usage, "critical,keyCertSign"},
                {NID_subject_key_identifier, "hash"}}),
         authority_files, written);
  }
  const identity authority = load(authority_files);
  for (const auto& [name, hosts] : nodes) {
    save(issue(name, request.days, &authority,
               {{NID_basic_constraints, "critical,CA:FALSE"},
                {NID_key_usage, "critical,digitalSignature"},
                {NID_ext_key_usage, "serverAuth,clientAuth"},
                {NID_authority_key_identifier, "keyid"},
                {NID_subject_alt_name, hosts}}),
         files_of(request.folder, name), written);
  }
  return written;
}

} // namespace weir::tool
