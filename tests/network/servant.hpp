#pragma once

#include <weir/remote.hpp>

#include <note.pb.h>

namespace network_test {

/// What the program network-node exposes as "servant".
using servant_protocol = weir::protocol<Note(Order)>;

inline constexpr std::uint64_t endless = UINT64_MAX;

inline weir::source<Note> notes_from(const weir::peer& far, std::uint64_t count,
                                     std::uint64_t bytes_each = 0) {
  Notes wanted;
  wanted.set_count(count);
  wanted.set_bytes_each(bytes_each);
  return far.source<Note>("notes", wanted);
}

} // namespace network_test
