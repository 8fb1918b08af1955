#include "support.hpp"

#include <weir/streams/sinks.hpp>
#include <weir/streams/sources.hpp>

#include <sys/stat.h>

#include <fstream>
#include <sstream>

namespace io_test {
namespace {

struct failing_stage {
  using value_type = std::string;

  template <class Emit>
  weir::progress pull(std::size_t demand, Emit&& emit) {
    for (bool more = true; more && demand > 0 && next < all.size(); --demand) {
      more = emit(std::move(all[next++]));
    }
    if (next == all.size()) {
      throw std::runtime_error{"upstream broke"};
    }
    return weir::progress::ready;
  }

  strings all;
  std::size_t next = 0;
};

} // namespace

fs::path make_fifo(const fs::path& path) {
  REQUIRE(::mkfifo(path.c_str(), 0600) == 0);
  return path;
}

std::string contents_of(const fs::path& file) {
  std::ostringstream all;
  all << std::ifstream{file, std::ios::binary}.rdbuf();
  return all.str();
}

outcome<std::string> run_out(weir::system& system, const bytes_source& source) {
  outcome<std::string> got;
  got.failure = weir::detail::guarded([&] {
    system.run(source | weir::for_each([&](std::string each) {
                 got.elements.push_back(std::move(each));
               }));
  });
  return got;
}

bytes_source pieces(strings all) {
  return weir::from(std::move(all));
}

bytes_source pieces_then_failure(strings all) {
  return weir::pipeline{[all = std::move(all)](weir::run_scope&) { return failing_stage{all}; }};
}

bytes_source pattern(std::size_t size, std::atomic<std::size_t>* made) {
  return weir::unfold(std::size_t{0}, [=](std::size_t& done) -> std::optional<std::string> {
    if (done == size) {
      return std::nullopt;
    }
    std::string piece(std::min<std::size_t>(size - done, 50'001), static_cast<char>(done % 251));
    done += piece.size();
    if (made != nullptr) {
      *made = done;
    }
    return piece;
  });
}

weir::task<std::string> joined(const bytes_source& source) {
  return source
         | weir::fold(std::string{}, [](std::string& all, const std::string& one) { all += one; });
}

strings cut(std::string_view text, std::mt19937& dice) {
  const std::size_t longest = 2 + dice() % (text.size() + 1);
  strings all;
  while (!text.empty()) {
    text.remove_prefix(all.emplace_back(text.substr(0, dice() % longest)).size());
  }
  return all;
}

} // namespace io_test
