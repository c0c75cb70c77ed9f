#include "lib/runners/worker.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "lib/error/error.hpp"

namespace rlbench::runners {
namespace {

// Room for a listing of 50,000 benchmarks.
constexpr std::size_t longest_line = std::size_t{16} << 20U;
// Enough to remove temporary files; a worker that takes longer is killed, and not blamed.
constexpr double clean_up_seconds = 2;

/// Two connected sockets: `read` for us, `write` for the worker.
process::Pipe make_sockets() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw os_error("create a socket");
  }
  return {.read = files::Descriptor(ends[0]), .write = files::Descriptor(ends[1])};
}

files::Descriptor listen_in(const std::filesystem::path& folder) {
  // By way of a descriptor, since a socket's path holds only 107 bytes.
  const files::Descriptor opened(::open(folder.c_str(), O_PATH | O_CLOEXEC));
  sockaddr_un address{.sun_family = AF_UNIX};
  std::ranges::copy(
      "/proc/self/fd/" + std::to_string(opened.get()) + '/' + std::string(socket_name),
      std::begin(address.sun_path));
  files::Descriptor listener(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (::bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::listen(listener.get(), 1) != 0) {
    throw os_error("create a socket in '" + folder.string() + "'");
  }
  return listener;
}

}  // namespace

Worker::Worker(const process::Command& command, std::string if_silent, bool connects)
    : if_silent_(std::move(if_silent)),
      folder_(connects ? std::make_unique<files::TemporaryDirectory>() : nullptr),
      tree_(start(command)) {}

process::Tree Worker::start(process::Command command) {
  files::Descriptor theirs;
  if (folder_) {
    channel_ = listen_in(folder_->path());
    command.environment["RLBENCH_PROTOCOL_SOCKET"] = (folder_->path() / socket_name).string();
  } else {
    auto sockets = make_sockets();
    channel_ = std::move(sockets.read);
    theirs = std::move(sockets.write);
    command.environment["RLBENCH_PROTOCOL_FD"] = std::to_string(process::channel_number);
  }
  return {command,
          {.output = output_.write_end(), .errors = output_.write_end(), .channel = theirs.get()}};
}

void Worker::send(std::string_view request) {
  output_.restart_count();
  // Requests are small and go one at a time, so only a worker that has died or stopped reading
  // leaves no room for one. The wait for its reply reports that.
  ::send(channel_.get(), request.data(), request.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
}

void Worker::read_channel() {
  if (std::exchange(folder_, nullptr)) {
    channel_ = files::Descriptor(::accept4(channel_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    return;
  }
  std::array<char, 65536> buffer;  // NOLINT(*-init-variables,*-member-init): read() fills it
  const ssize_t count = ::read(channel_.get(), buffer.data(), buffer.size());
  if (count > 0) {
    unread_.append(buffer.data(), static_cast<std::size_t>(count));
  } else if (count == 0 || errno != EINTR) {
    channel_.close();
  }
  if (unread_.size() > longest_line) {
    throw suite::Failure("the worker broke the protocol with a line of over 16 MiB", output());
  }
}

std::optional<protocol::Reply> Worker::buffered_reply() {
  for (auto end = unread_.find('\n'); end != std::string::npos; end = unread_.find('\n')) {
    auto reply = protocol::parse_reply(std::string_view(unread_).substr(0, end));
    unread_.erase(0, end + 1);
    if (const auto* fault = std::get_if<protocol::Fault>(&reply)) {
      throw suite::Failure(fault->reason, output());
    }
    if (const auto* skip = std::get_if<protocol::Skip>(&reply)) {
      throw suite::Skipped(skip->reason);
    }
    if (!std::holds_alternative<protocol::Unknown>(reply)) {
      return reply;
    }
  }
  return std::nullopt;
}

std::optional<protocol::Reply> Worker::next_reply(process::Clock::time_point deadline) {
  for (bool late = false;; late = process::Clock::now() >= deadline) {
    if (auto reply = buffered_reply(); reply || late) {
      return reply;
    }
    std::array<pollfd, 3> watched{{{.fd = channel_.get(), .events = POLLIN},
                                   {.fd = output_.read_end(), .events = POLLIN},
                                   {.fd = tree_.exit_descriptor(), .events = POLLIN}}};
    process::wait_for(watched, deadline);
    if (watched[1].revents != 0) {
      output_.drain();
    }
    if (watched[0].revents != 0) {
      read_channel();
    } else if (watched[2].revents != 0) {
      const auto exit = tree_.end();
      throw suite::Failure(
          exit.ok() ? "exited without answering (" + if_silent_ + ")" : exit.describe(), output(),
          !exit.lacks_command());
    }
  }
}

void Worker::hang_up() { ::shutdown(channel_.get(), SHUT_WR); }

void Worker::dismiss() {
  hang_up();
  const auto deadline = process::after(clean_up_seconds);
  std::array<pollfd, 2> watched{{{.fd = tree_.exit_descriptor(), .events = POLLIN},
                                 {.fd = output_.read_end(), .events = POLLIN}}};
  while (watched[0].revents == 0 && process::Clock::now() < deadline) {
    process::wait_for(watched, deadline);
    output_.drain();
  }
  const auto exit = tree_.end();
  if (watched[0].revents != 0 && !exit.ok()) {
    // Its last words, if it has any, say more than its exit status.
    while (channel_) {
      read_channel();
    }
    buffered_reply();
    throw suite::Failure(exit.describe() + " while cleaning up", output());
  }
}

}  // namespace rlbench::runners
