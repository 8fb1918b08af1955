#include "weir/streams.hpp"

#include <iostream>
#include <sstream>

namespace {

// [operator]
weir::flow<std::string, std::string> words() {
  return weir::transform([](const std::string& line, auto& out) {
    std::istringstream text{line};
    for (std::string word; text >> word;) {
      out(word);
    }
  });
}
// [/operator]

weir::task<> count_words(weir::context& /*ctx*/) {
  // [pipeline]
  const weir::source<std::string> verse =
      weir::values<std::string>("the river runs", "over the weir") | words();

  const std::size_t different = co_await (verse | weir::distinct() | weir::count());
  const std::size_t letters = co_await (verse | weir::map([](auto word) { return word.size(); })
                                        | weir::fold(std::size_t{0}, std::plus{}));
  // [/pipeline]
  std::cout << different << " different words, " << letters << " letters\n";

  // [reader]
  weir::stream_reader reader{verse | weir::take(2)};
  while (const auto word = co_await reader.next()) {
    std::cout << *word << '\n';
  }
  // [/reader]
}

} // namespace

int main() {
  return weir::run(count_words);
}
