#include "lib/runners/output_tail.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "lib/suite/suite.hpp"

namespace rlbench::runners {
namespace {

constexpr std::size_t kept_bytes = 2000;
constexpr std::size_t flood_mib = 64;
// Roomy, so that a benchmark that prints seldom waits for us to read.
constexpr int pipe_bytes = 1 << 20;

}  // namespace

OutputTail::OutputTail(std::string* transcript)
    : pipe_(process::make_pipe()), transcript_(transcript) {
  ::fcntl(read_end(), F_SETFL, O_NONBLOCK);
  ::fcntl(read_end(), F_SETPIPE_SZ, pipe_bytes);
}

void OutputTail::read_some() {
  std::array<char, 16384> buffer{};
  // One pipeful at most: an endless writer must not keep the caller from its deadline.
  for (ssize_t total = 0; total < pipe_bytes;) {
    const ssize_t count = ::read(read_end(), buffer.data(), buffer.size());
    if (count <= 0) {
      return;
    }
    total += count;
    counted_ += static_cast<std::size_t>(count);
    tail_.append(buffer.data(), static_cast<std::size_t>(count));
    if (transcript_ != nullptr) {
      transcript_->append(buffer.data(), static_cast<std::size_t>(count));
    }
    if (tail_.size() > kept_bytes) {
      tail_.erase(0, tail_.size() - kept_bytes);
    }
  }
}

void OutputTail::drain() {
  read_some();
  if (counted_ > flood_mib << 20U) {
    throw suite::Failure(
        fmt::format("flooded its output: over {} MiB in one set-up or round (send it to "
                    "/dev/null if that is expected)",
                    flood_mib),
        text());
  }
}

std::string OutputTail::text() {
  read_some();
  auto text = tail_;
  std::erase(text, '\0');
  if (tail_.size() == kept_bytes) {
    // The first line was cut, perhaps through a secret, whose end no mask would recognise.
    const auto first_break = text.find('\n');
    const auto first_word_end = std::min(text.find_first_of(" \n"), text.size() / 2);
    text.erase(0, 1 + (first_break < text.size() / 2 ? first_break : first_word_end));
  }
  return text;
}

}  // namespace rlbench::runners
