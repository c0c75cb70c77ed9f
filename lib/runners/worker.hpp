#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "lib/files/descriptor.hpp"
#include "lib/files/files.hpp"
#include "lib/process/interrupt.hpp"
#include "lib/process/tree.hpp"
#include "lib/runners/output_tail.hpp"
#include "lib/runners/protocol.hpp"

namespace rlbench::runners {

/// The name of the socket that a worker connects to, in a folder of its own.
inline constexpr std::string_view socket_name = "rlbench-socket";

/// Owns a worker process and the connection to it.
class Worker {
 public:
  /// `if_silent` is the likely cause when it exits with 0 and no answer. A worker that `connects`
  /// gets the path of a socket in place of a descriptor, which a launcher might close.
  Worker(const process::Command& command, std::string if_silent, bool connects);

  void send(std::string_view request);

  /// The next reply, or nothing at the deadline. Throws Failure when the worker dies or sends
  /// anything else, and Skipped when it skips.
  template <typename Expected>
  std::optional<Expected> receive(process::Clock::time_point deadline) {
    auto reply = next_reply(deadline);
    if (reply && !std::holds_alternative<Expected>(*reply)) {
      throw suite::Failure("the worker broke the protocol with a reply out of turn", output());
    }
    return reply ? std::optional(std::get<Expected>(*std::move(reply))) : std::nullopt;
  }

  /// As `receive`, but a reply that takes longer than the timeout is a Failure too.
  template <typename Expected>
  Expected expect(const suite::RunOptions& options, std::string_view what = "set-up") {
    auto reply = receive<Expected>(process::after(options.timeout_seconds));
    if (!reply) {
      throw options.timed_out(what, output());
    }
    return *std::move(reply);
  }

  /// Tells the worker that no request will follow.
  void hang_up();

  /// Hangs up and gives the worker a moment to leave. Throws Failure when it crashes doing so.
  void dismiss();

  [[nodiscard]] const process::Tree& tree() const { return tree_; }
  [[nodiscard]] std::string output() { return output_.text(); }

 private:
  process::Tree start(process::Command command);

  std::optional<protocol::Reply> next_reply(process::Clock::time_point deadline);
  std::optional<protocol::Reply> buffered_reply();
  void read_channel();

  std::string if_silent_;
  /// The folder of the socket, until the worker has connected. So long, `channel_` listens.
  std::unique_ptr<files::TemporaryDirectory> folder_;
  files::Descriptor channel_;
  OutputTail output_;
  process::Tree tree_;
  std::string unread_;
};

}  // namespace rlbench::runners
