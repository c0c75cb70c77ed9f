#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace rlbench::harness {

/// The worker's end of the connection to the driver: lines of text on a socket.
class Channel {
 public:
  /// Returns the channel to the driver, or nothing if no driver started this process.
  [[nodiscard]] static std::optional<Channel> inherited();

  /// Waits for the next line. Returns nothing once the driver has hung up.
  [[nodiscard]] std::optional<std::string> receive();

  /// Sends a line, unless the driver has hung up.
  void send(std::string_view line) const;

 private:
  explicit Channel(int descriptor) : descriptor_(descriptor) {}

  int descriptor_;
  std::string unread_;
};

}  // namespace rlbench::harness
