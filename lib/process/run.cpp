#include "lib/process/run.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <array>

#include "lib/error/error.hpp"
#include "lib/process/interrupt.hpp"

namespace rlbench::process {
namespace {

using Sink = std::function<void(std::string_view)>;

constexpr double heartbeat_seconds = 0.2;

void pass_on(files::Descriptor& source, const Sink& sink) {
  std::array<char, 16384> buffer{};
  const ssize_t count = ::read(source.get(), buffer.data(), buffer.size());
  if (count > 0) {
    sink({buffer.data(), static_cast<std::size_t>(count)});
  } else if (count == 0) {
    source.close();
  }
}

Exit pump(Tree& tree, files::Descriptor output, const Sink& on_output, files::Descriptor errors,
          const Sink& on_errors) {
  // Ending the tree as soon as its first process exits closes the pipes that daemons hold.
  for (bool running = true; running || output || errors;) {
    std::array<pollfd, 3> watched{
        {{.fd = output.get(), .events = POLLIN},
         {.fd = errors.get(), .events = POLLIN},
         {.fd = running ? tree.exit_descriptor() : -1, .events = POLLIN}}};
    if (!wait_for(watched, after(heartbeat_seconds))) {
      if (!running) {
        break;
      }
      on_output({});
    }
    if (watched[0].revents != 0) {
      pass_on(output, on_output);
    }
    if (watched[1].revents != 0) {
      pass_on(errors, on_errors);
    }
    if (watched[2].revents != 0) {
      tree.end();
      running = false;
    }
  }
  return tree.end();
}

}  // namespace

Captured capture(const Command& command, std::string_view input, const Limits& limits) {
  const files::Descriptor source(::memfd_create("input", MFD_CLOEXEC));
  if (!source ||
      ::pwrite(source.get(), input.data(), input.size(), 0) != static_cast<ssize_t>(input.size())) {
    throw os_error("hold a command's input");
  }
  auto output = make_pipe();
  auto errors = make_pipe();
  Tree tree(command,
            {.input = source.get(), .output = output.write.get(), .errors = errors.write.get()});
  output.write.close();
  errors.write.close();
  Captured result;
  const auto deadline = after(limits.seconds);
  const auto append_to = [&](std::string& stream) {
    return [&](std::string_view text) {
      stream += text;
      result.flooded = result.output.size() + result.errors.size() > limits.bytes;
      result.timed_out = Clock::now() >= deadline;
      if (result.flooded || result.timed_out) {
        tree.end();
      }
    };
  };
  result.exit = pump(tree, std::move(output.read), append_to(result.output), std::move(errors.read),
                     append_to(result.errors));
  return result;
}

Exit stream(const Command& command, const Sink& on_output) {
  auto output = make_pipe();
  Tree tree(command, {.output = output.write.get(), .errors = output.write.get()});
  output.write.close();
  return pump(tree, std::move(output.read), on_output, {}, on_output);
}

}  // namespace rlbench::process
