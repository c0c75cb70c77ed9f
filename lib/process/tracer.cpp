#include "lib/process/tracer.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "lib/error/error.hpp"
#include "lib/process/call_filter.hpp"
#include "lib/process/call_reader.hpp"
#include "lib/process/run.hpp"

namespace rlbench::process {
namespace {

// As in seccomp_unotify(2). The headers that releases are built with are older.
struct Notification {
  std::uint64_t id = 0;
  std::uint32_t thread = 0;
  std::uint32_t flags = 0;
  seccomp_data call{};
};
struct Response {
  std::uint64_t id = 0;
  std::int64_t value = 0;
  std::int32_t error = 0;
  std::uint32_t flags = 0;
};
constexpr auto receive_request = _IOWR('!', 0, Notification);
constexpr auto send_request = _IOWR('!', 1, Response);
constexpr auto set_flags_request = _IOW('!', 4, std::uint64_t);
constexpr std::uint32_t let_it_continue = 1;
constexpr std::uint64_t wake_on_same_core = 1;

/// A message of one byte, which carries one descriptor.
struct DescriptorMessage {
  char byte = 0;
  iovec data{.iov_base = &byte, .iov_len = 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{.msg_iov = &data,
                .msg_iovlen = 1,
                .msg_control = control.data(),
                .msg_controllen = control.size()};
};

/// Returns a closed descriptor if the socket is shut down first.
files::Descriptor receive_descriptor(int socket) {
  DescriptorMessage message;
  int number = -1;
  const bool received = ::recvmsg(socket, &message.header, MSG_CMSG_CLOEXEC) > 0;
  if (const auto* control = CMSG_FIRSTHDR(&message.header); received && control != nullptr) {
    std::memcpy(&number, CMSG_DATA(control), sizeof number);
  }
  return files::Descriptor(number);
}

/// Answers calls until the socket is shut down, or the traced processes have all ended.
void answer_calls(int socket, AccessLog& log) {
  sigset_t signals;
  ::sigfillset(&signals);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  const auto listener = receive_descriptor(socket);
  ::ioctl(listener.get(), set_flags_request, wake_on_same_core);  // From Linux 6.6 on.
  CallReader reader(log);
  std::array<pollfd, 2> watched{
      {{.fd = listener.get(), .events = POLLIN}, {.fd = socket, .events = POLLIN}}};
  while (::poll(watched.data(), watched.size(), -1) > 0 && watched[0].revents == POLLIN &&
         watched[1].revents == 0) {
    if (Notification held; ::ioctl(listener.get(), receive_request, &held) == 0) {
      reader.read(static_cast<pid_t>(held.thread), held.call);
      Response response{.id = held.id, .flags = let_it_continue};
      if (::ioctl(listener.get(), send_request, &response) != 0 && errno == EINVAL) {
        return;  // This kernel cannot let a call continue. Without a listener, the call fails.
      }
    }
  }
}

}  // namespace

Tracer::Tracer(AccessLog& log) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw os_error("create a socket");
  }
  ours_ = files::Descriptor(ends[0]);
  theirs_ = files::Descriptor(ends[1]);
  thread_ = std::thread(answer_calls, ours_.get(), std::ref(log));
}

Tracer::~Tracer() {
  ::shutdown(ours_.get(), SHUT_RDWR);
  thread_.join();
}

bool Tracer::attach() const noexcept {
  const files::Descriptor listener(install_call_filter());
  const int number = listener.get();
  DescriptorMessage message;
  auto* control = CMSG_FIRSTHDR(&message.header);
  *control = {
      .cmsg_len = CMSG_LEN(sizeof number), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  std::memcpy(CMSG_DATA(control), &number, sizeof number);
  return listener && ::sendmsg(theirs_.get(), &message.header, MSG_NOSIGNAL) > 0;
}

bool can_trace() {
  static const bool answer = [] {
    AccessLog log;
    try {
      const bool ran = capture({.arguments = shell_arguments(""), .log = &log}).exit.ok();
      return ran && !std::ranges::contains(log.take(), Use::unknown, &Access::use);
    } catch (const Error&) {
      return false;
    }
  }();
  return answer;
}

}  // namespace rlbench::process
