# shellcheck shell=bash disable=SC2034
# The Debian packages behind each command of ./run. "a|b" is one package under two names.

library_packages=(
  libcaf-dev libasio-dev libssl-dev libexpected-dev libfmt-dev libspdlog-dev libtomlplusplus-dev
  libprotobuf-dev protobuf-compiler libgrpc++-dev protobuf-compiler-grpc
  pkgconf prometheus-cpp-dev libcpp-httplib-dev
)
build_packages=(cmake ninja-build clang-19 lld-19 ccache libcli11-dev "${library_packages[@]}")
connector_packages=(libnats-dev librdkafka-dev libsqlite3-dev libpq-dev)
test_packages=('libcatch2-dev|catch2' librapidcheck-dev "${connector_packages[@]}")
# Unpacked under build/, never installed.
server_packages=(etcd-server nats-server 'postgresql-15|postgresql-17' prometheus)
# Only for running the tests. Any Node.js will do, so these go by their commands.
test_tool_packages=(iproute2 chromium)
command -v node >/dev/null || test_tool_packages+=(nodejs)
command -v npm >/dev/null || test_tool_packages+=(npm)
sanitizer_packages=(libclang-rt-19-dev llvm-19) # llvm-19 puts names and lines in the reports
format_packages=(git clang-format-19)
jdk='openjdk-17-jdk-headless|openjdk-21-jdk-headless|default-jdk-headless'
tidy_packages=(clang-tidy-19 "$jdk") # the TCK's bridge includes jni.h
tck_packages=("$jdk" testng libreactive-streams-java xz-utils)

# Prints those of the given packages that are not installed. Without dpkg there is no telling, and
# CMake names what it cannot find.
missing_packages() {
  command -v dpkg-query >/dev/null || return 0
  local installed package
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p')
  for package; do
    grep -qxF "${package//|/$'\n'}" <<<"$installed" || echo "$package"
  done
}

# Prints the first name in "a|b" that this release has, or else the last.
available_name() {
  local name
  for name in ${1//|/ }; do
    [[ $(apt-cache show "$name" 2>/dev/null) ]] && break
  done
  echo "$name"
}

install_packages() {
  local missing package names=() as_root=()
  missing=$(missing_packages "$@")
  [[ $missing ]] || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "sudo is missing; as root, install: ${missing//$'\n'/ }"
    as_root=(sudo)
  fi
  # One unreachable third-party repository should not stop an install from Debian's.
  "${as_root[@]}" apt-get update -qq || say "apt-get update failed; trying the lists at hand"
  for package in $missing; do
    names+=("$(available_name "$package")")
  done
  say "installing ${names[*]}"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${names[@]}"
}

# unpack_servers DIR. Without dpkg they must be on the PATH already.
unpack_servers() {
  command -v dpkg-deb >/dev/null || return 0
  local package names=()
  for package in "${server_packages[@]}"; do
    names+=("$(available_name "$package")")
  done
  "$root/scripts/debian-servers" "$1" "${names[@]}"
}
