#include "lib/process/tree.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <map>
#include <set>

#include "lib/error/error.hpp"
#include "lib/process/layout.hpp"
#include "lib/process/tasks.hpp"

namespace rlbench::process {
namespace {

// Above the descriptors that shell scripts redirect, so that none closes the lifeline by accident.
constexpr int first_spare_descriptor = 100;
// The same on every architecture. The headers that releases are built with are older than the call.
constexpr long pidfd_open_call = 434;

/// The signals that end a process unless it handles them.
const std::map<int, std::string_view> signal_names{
    {SIGHUP, "HUP"},   {SIGINT, "INT"},   {SIGQUIT, "QUIT"}, {SIGILL, "ILL"},
    {SIGTRAP, "TRAP"}, {SIGABRT, "ABRT"}, {SIGBUS, "BUS"},   {SIGFPE, "FPE"},
    {SIGKILL, "KILL"}, {SIGUSR1, "USR1"}, {SIGSEGV, "SEGV"}, {SIGUSR2, "USR2"},
    {SIGPIPE, "PIPE"}, {SIGALRM, "ALRM"}, {SIGTERM, "TERM"}, {SIGXCPU, "XCPU"},
    {SIGXFSZ, "XFSZ"}, {SIGPROF, "PROF"}, {SIGSYS, "SYS"},   {SIGVTALRM, "VTALRM"}};

/// The first process of each living Tree. Any other new child of ours is an adopted orphan.
std::set<pid_t>& leaders() {
  static std::set<pid_t> ids;
  return ids;
}

/// Children that this process had before its first Tree, such as the `tee` of `> >(tee log)`.
const std::vector<pid_t>& inherited() {
  static const auto ids = children_of(::getpid());
  return ids;
}

/// Returns whether any was still running.
bool end_orphans() {
  bool killed = false;
  // Each orphan's own children become ours when it dies.
  for (bool found = true; found;) {
    found = false;
    for (const pid_t child : children_of(::getpid())) {
      if (!leaders().contains(child) && !std::ranges::contains(inherited(), child) &&
          ::kill(child, SIGKILL) == 0) {
        int status = 0;
        found = ::waitpid(child, &status, 0) == child || errno == EINTR || found;
        killed = killed || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
      }
    }
  }
  return killed;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (auto& text : strings) {
    pointers.push_back(text.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

/// Has the kernel kill `group` when the other end of the pipe closes.
bool arm(int end, pid_t group) {
  return ::fcntl(end, F_SETOWN, -group) == 0 && ::fcntl(end, F_SETSIG, SIGKILL) == 0 &&
         ::fcntl(end, F_SETFL, O_ASYNC) == 0;
}

/// In the child: has the kernel kill this group when the pipe's write end, which only the parent
/// keeps, closes.
bool arm_lifeline(int read_end) {
  const int kept = ::fcntl(read_end, F_DUPFD, first_spare_descriptor);
  return kept >= 0 && arm(kept, ::getpid());
}

/// In the child: moves the given descriptors to descriptors 0 to 3, which may be among the sources.
bool connect(const StartOptions& options) {
  const int null = ::open("/dev/null", O_RDWR | O_CLOEXEC);
  std::array sources{options.input, options.output, options.errors, options.channel};
  for (int& source : sources) {
    source = ::fcntl(source < 0 ? null : source, F_DUPFD_CLOEXEC, first_spare_descriptor);
  }
  int target = 0;
  for (const int source : sources) {
    if (::dup2(source, target++) < 0) {
      return false;
    }
  }
  return options.channel >= 0 || ::close(channel_number) == 0;
}

/// In the child: everything between fork and exec.
bool prepare(const Command& command, const StartOptions& options, int lifeline) {
  const struct sigaction standard{};
  ::sigaction(SIGPIPE, &standard, nullptr);
  ::sigaction(SIGXFSZ, &standard, nullptr);
  if (!options.cores.empty()) {
    confine(0, options.cores);
  }
  if (command.layout_seed) {
    fix_layout();  // A refusal costs precision, not correctness.
  }
  // As a subreaper it keeps daemons in its tree, where they are measured and found.
  return ::setsid() >= 0 && ::prctl(PR_SET_CHILD_SUBREAPER, 1) == 0 && arm_lifeline(lifeline) &&
         connect(options) && (command.directory.empty() || ::chdir(command.directory.c_str()) == 0);
}

double to_seconds(timeval time) {
  return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_usec) * 1e-6);
}

}  // namespace

std::string Exit::describe() const {
  // A shell reports its child's death by signal N as status 128 + N.
  const int cause = signal != 0 ? signal : status - 128;
  const auto name = signal_names.find(cause);
  if (name == signal_names.end()) {
    return signal != 0 ? fmt::format("was killed by signal {}", signal)
                       : fmt::format("exited with status {}", status);
  }
  return fmt::format("was killed by SIG{}{}", name->second,
                     cause == SIGKILL ? ", as happens when memory runs out" : "");
}

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw os_error("create a pipe");
  }
  return {.read = files::Descriptor(ends[0]), .write = files::Descriptor(ends[1])};
}

Pipe tie_group(pid_t group) {
  auto pipe = make_pipe();
  // Whichever end closes first sets off the other.
  arm(pipe.read.get(), group);
  arm(pipe.write.get(), group);
  return pipe;
}

void set_group_frozen(pid_t group, bool frozen) { ::kill(-group, frozen ? SIGSTOP : SIGCONT); }

Tree::Tree(const Command& command, const StartOptions& options) {
  const auto& name = command.arguments.at(0);
  const auto program = find_program(name, command.environment);
  if (program.empty()) {
    throw Error(fmt::format("'{}' is not on PATH", name), fmt::format("install {}", name));
  }
  auto arguments = command.arguments;
  std::vector<std::string> variables;
  const auto& seed = command.layout_seed;
  for (const auto& [key, value] : seed ? padded_environment(command, *seed) : command.environment) {
    variables.push_back(fmt::format("{}={}", key, value));
  }
  const auto argv = pointers_to(arguments);
  const auto envp = pointers_to(variables);
  const auto action = fmt::format("start '{}'", name);

  // Exit statuses are lost if whoever started us left SIGCHLD ignored.
  const struct sigaction standard{};
  ::sigaction(SIGCHLD, &standard, nullptr);
  inherited();
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  auto lifeline = make_pipe();
  auto failure = make_pipe();
  if (command.log != nullptr) {
    tracer_ = std::make_unique<Tracer>(*command.log);
  }
  started_ = Clock::now();
  // Not vfork: the child's peak memory would start from this process's.
  id_ = ::fork();
  if (id_ < 0) {
    throw os_error(action);
  }
  if (id_ == 0) {
    const int report = ::fcntl(failure.write.get(), F_DUPFD_CLOEXEC, first_spare_descriptor);
    if ((!tracer_ || tracer_->attach()) && prepare(command, options, lifeline.read.get())) {
      ::execve(program.c_str(), argv.data(), envp.data());
    }
    const int cause = errno;
    ::_exit(::write(report, &cause, sizeof cause) > 0 ? 127 : 126);
  }
  leaders().insert(id_);
  lifeline_ = std::move(lifeline.write);
  exited_ = files::Descriptor(static_cast<int>(::syscall(pidfd_open_call, id_, 0)));
  int cause = exited_ ? 0 : errno;
  failure.write.close();
  while (::read(failure.read.get(), &cause, sizeof cause) < 0 && errno == EINTR) {
  }
  if (cause != 0) {
    end();
    throw !exited_ && cause == ENOSYS
        ? Error("this kernel cannot watch processes", "use Linux 5.3 or later")
        : os_error(action, cause);
  }
}

Tree::~Tree() { end(); }

void Tree::set_frozen(bool frozen) const {
  if (!exit_) {
    set_group_frozen(id_, frozen);
  }
}

Exit Tree::end() noexcept {
  if (exit_) {
    return *exit_;
  }
  ::kill(-id_, SIGKILL);
  siginfo_t info{};
  // Left a zombie for a moment, so that its scheduler statistics can still be read.
  while (::waitid(P_PID, static_cast<id_t>(id_), &info, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
  }
  const double delay = times_of(id_, id_).delay_seconds;
  int status = 0;
  rusage usage{};
  ::wait4(id_, &status, 0, &usage);
  leaders().erase(id_);
  const bool left_others = end_orphans();
  tracer_.reset();
  const std::int64_t peak = usage.ru_maxrss * 1024;
  const std::array own{Task{.process = ::getpid(), .thread = ::getpid()}};
  exit_ = Exit{.status = WIFEXITED(status) ? WEXITSTATUS(status) : 0,
               .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
               .cpu_seconds = to_seconds(usage.ru_utime) + to_seconds(usage.ru_stime),
               .delay_seconds = delay,
               .peak_bytes = peak > memory_of(own).peak_bytes ? peak : 0,
               .slept = usage.ru_nvcsw > 1,
               .left_others = left_others};
  return *exit_;
}

}  // namespace rlbench::process
