#include "lib/harness/channel.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstdlib>
#include <cstring>

namespace rlbench::harness {

std::optional<Channel> Channel::inherited() {
  const char* text = std::getenv("RLBENCH_PROTOCOL_FD");  // NOLINT(concurrency-mt-unsafe): in main
  int descriptor = -1;
  if (text != nullptr) {
    std::from_chars(text, text + std::strlen(text), descriptor);
  }
  // Programs that a benchmark starts must not be able to write to the driver.
  if (::fcntl(descriptor, F_SETFD, FD_CLOEXEC) != 0) {
    return std::nullopt;
  }
  return Channel(descriptor);
}

std::optional<std::string> Channel::receive() {
  while (std::ranges::find(unread_, '\n') == unread_.end()) {
    std::array<char, 4096> buffer{};
    const ssize_t count = ::read(descriptor_, buffer.data(), buffer.size());
    if (count > 0) {
      unread_.append(buffer.data(), static_cast<std::size_t>(count));
    } else if (count == 0 || errno != EINTR) {
      return std::nullopt;
    }
  }
  auto line = unread_.substr(0, unread_.find('\n'));
  unread_.erase(0, line.size() + 1);
  return line;
}

void Channel::send(std::string_view line) const {
  const auto text = std::string(line) + '\n';
  for (std::string_view left = text; !left.empty();) {
    const ssize_t count = ::send(descriptor_, left.data(), left.size(), MSG_NOSIGNAL);
    if (count >= 0) {
      left.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno != EINTR) {
      return;
    }
  }
}

}  // namespace rlbench::harness
