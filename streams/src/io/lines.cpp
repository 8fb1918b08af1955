#include "decoding.hpp"
#include "line_cutter.hpp"

namespace weir {
namespace {

class block_decoder {
public:
  explicit block_decoder(std::size_t max_line_bytes) noexcept : cutter_{max_line_bytes} {}

  [[nodiscard]] bool has_next() const {
    if (block_.text.empty() && cutter_.failure()) {
      cutter_.failure()->raise();
    }
    return !block_.text.empty();
  }

  text_block take() { return std::exchange(block_, {}); }
  void add(std::string piece) { block_ = cutter_.add(std::move(piece)); }
  void finish() { block_ = cutter_.finish(); }

private:
  detail::line_cutter cutter_;
  text_block block_{};
};

class line_decoder {
public:
  explicit line_decoder(std::size_t max_line_bytes) noexcept : blocks_{max_line_bytes} {}

  [[nodiscard]] bool has_next() const { return next_ < text_.size() || blocks_.has_next(); }

  std::string take() {
    if (next_ == text_.size()) {
      text_ = blocks_.take().text;
      next_ = 0;
    }
    const std::size_t end = text_.find('\n', next_);
    const std::size_t start = std::exchange(next_, end + 1);
    return text_.substr(start, end - start);
  }

  void add(std::string piece) { blocks_.add(std::move(piece)); }
  void finish() { blocks_.finish(); }

private:
  block_decoder blocks_;
  std::string text_;
  std::size_t next_ = 0;
};

} // namespace

flow<std::string, text_block> whole_lines(std::size_t max_line_bytes) {
  return detail::decode_with(block_decoder{max_line_bytes});
}

flow<std::string, std::string> split_lines(std::size_t max_line_bytes) {
  return detail::decode_with(line_decoder{max_line_bytes});
}

source<std::string> lines(std::filesystem::path path, std::size_t max_line_bytes) {
  return chunks(std::move(path)) | split_lines(max_line_bytes);
}

} // namespace weir
