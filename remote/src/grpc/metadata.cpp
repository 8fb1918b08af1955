#include "metadata.hpp"

#include "weir/actors/detail/shortage.hpp"
#include "weir/remote/transport.hpp"

#include <grpc/grpc_security_constants.h>

#include <cstdlib>

namespace weir::detail {
namespace {

constexpr const char* code_trailer = "weir-code";

/// Trailers are limited to 8 KiB, and escaping can triple a text.
constexpr std::size_t max_status_bytes = 2000;

grpc::StatusCode status_code(errc code) {
  switch (code) {
  case errc::not_found:
  case errc::stopped:
    return grpc::NOT_FOUND;
  case errc::wrong_type:
  case errc::bad_input:
  case errc::invalid_argument:
    return grpc::INVALID_ARGUMENT;
  case errc::limit_exceeded:
  case errc::mailbox_full:
    return grpc::RESOURCE_EXHAUSTED;
  case errc::timeout:
    return grpc::DEADLINE_EXCEEDED;
  case errc::unreachable:
  case errc::connection_lost:
    return grpc::UNAVAILABLE;
  default:
    return grpc::UNKNOWN;
  }
}

} // namespace

grpc::Status status_of(const error& failure, grpc::ServerContext& context) {
  context.AddTrailingMetadata(code_trailer, std::to_string(static_cast<int>(failure.code())));
  return {status_code(failure.code()), std::string{failure.what()}.substr(0, max_status_bytes)};
}

error failure_of(const grpc::Status& status, const grpc::ClientContext& context) {
  const auto& trailers = context.GetServerTrailingMetadata();
  if (const auto code = trailers.find(code_trailer); code != trailers.end()) {
    const std::string digits{code->second.begin(), code->second.end()};
    return {wire::errc_from(std::strtoull(digits.c_str(), nullptr, 10)), status.error_message()};
  }
  if (status.error_code() == grpc::UNIMPLEMENTED) {
    return {errc::not_found, "the server there is not a Weir node"};
  }
  // gRPC would blame the name servers.
  if (status.error_message().starts_with("DNS resolution failed") && !has_spare_descriptors(1)) {
    return {errc::connection_lost, error::from_errno("cannot look the host up").what()};
  }
  return {status.error_code() == grpc::RESOURCE_EXHAUSTED ? errc::limit_exceeded
                                                          : errc::connection_lost,
          status.error_message()};
}

std::string certified_name(const std::shared_ptr<const grpc::AuthContext>& authentication) {
  const auto names = authentication ? authentication->FindPropertyValues(GRPC_X509_CN_PROPERTY_NAME)
                                    : std::vector<grpc::string_ref>{};
  return names.empty() ? std::string{} : std::string{names.front().begin(), names.front().end()};
}

} // namespace weir::detail
