#include "lib/process/call_filter.hpp"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <utility>

namespace rlbench::process {
namespace {

// These are newer than the headers that releases are built with.
constexpr long io_uring_setup_call = 425;
constexpr long faccessat2_call = 439;
constexpr std::uint32_t notify_tracer = 0x7fc00000;
constexpr unsigned allow_speculation = 1U << 2U;
constexpr unsigned new_listener = 1U << 3U;
constexpr unsigned wait_killably = 1U << 5U;

#ifdef __x86_64__
constexpr std::uint32_t own_architecture = AUDIT_ARCH_X86_64;
#else
constexpr std::uint32_t own_architecture = AUDIT_ARCH_AARCH64;
#endif
// The calls of the x32 interface have numbers from here on.
constexpr std::uint32_t first_foreign_number = 0x40000000;

constexpr auto call_table = std::to_array<TracedCall>({
    {.number = SYS_openat, .use = Use::read, .folder = 0, .path = 1, .flags = 2},
    {.number = openat2_call, .use = Use::read, .folder = 0, .path = 1, .flags = 2},
    {.number = SYS_newfstatat, .use = Use::test, .folder = 0, .path = 1},
    {.number = SYS_statx, .use = Use::test, .folder = 0, .path = 1},
    {.number = SYS_faccessat, .use = Use::test, .folder = 0, .path = 1},
    {.number = faccessat2_call, .use = Use::test, .folder = 0, .path = 1},
    {.number = SYS_readlinkat, .use = Use::test, .folder = 0, .path = 1},
    {.number = SYS_chdir, .use = Use::test, .path = 0},
    {.number = SYS_getdents64, .use = Use::list, .folder = 0},
    {.number = SYS_execve, .use = Use::run, .path = 0},
    {.number = SYS_execveat, .use = Use::run, .folder = 0, .path = 1},
    {.number = SYS_mkdirat, .use = Use::write, .folder = 0, .path = 1},
    // A file that gets a new name may be read under that name.
    {.number = SYS_renameat, .use = Use::read, .folder = 0, .path = 1},
    {.number = SYS_renameat, .use = Use::write, .folder = 2, .path = 3},
    {.number = SYS_renameat2, .use = Use::read, .folder = 0, .path = 1},
    {.number = SYS_renameat2, .use = Use::write, .folder = 2, .path = 3},
    {.number = SYS_linkat, .use = Use::read, .folder = 0, .path = 1},
    {.number = SYS_linkat, .use = Use::write, .folder = 2, .path = 3},
    {.number = SYS_connect, .use = Use::connect},
    {.number = SYS_listen, .use = Use::listen},
    // After these, a path may mean another file than it does to the tracer.
    {.number = SYS_chroot, .use = Use::unknown},
    {.number = SYS_pivot_root, .use = Use::unknown},
    {.number = SYS_mount, .use = Use::unknown},
    {.number = SYS_setns, .use = Use::unknown},
#ifdef __x86_64__
    {.number = SYS_open, .use = Use::read, .path = 0, .flags = 1},
    {.number = SYS_creat, .use = Use::write, .path = 0},
    {.number = SYS_stat, .use = Use::test, .path = 0},
    {.number = SYS_lstat, .use = Use::test, .path = 0},
    {.number = SYS_access, .use = Use::test, .path = 0},
    {.number = SYS_readlink, .use = Use::test, .path = 0},
    {.number = SYS_getdents, .use = Use::list, .folder = 0},
    {.number = SYS_mkdir, .use = Use::write, .path = 0},
    {.number = SYS_rename, .use = Use::read, .path = 0},
    {.number = SYS_rename, .use = Use::write, .path = 1},
    {.number = SYS_link, .use = Use::read, .path = 0},
    {.number = SYS_link, .use = Use::write, .path = 1},
#endif
});

constexpr auto make_filter() {
  std::array<sock_filter, 9 + (2 * call_table.size())> program{};
  std::size_t size = 0;
  const auto add = [&](unsigned code, auto value, std::uint8_t if_true = 0,
                       std::uint8_t if_false = 0) {
    program.at(size++) = {.code = static_cast<std::uint16_t>(code),
                          .jt = if_true,
                          .jf = if_false,
                          .k = static_cast<std::uint32_t>(value)};
  };
  const auto answer_if = [&](unsigned comparison, long number, std::uint32_t answer) {
    add(BPF_JMP | comparison, number, 0, 1);
    add(BPF_RET, answer);
  };
  add(BPF_W | BPF_ABS, offsetof(seccomp_data, arch));
  add(BPF_JMP | BPF_JEQ, own_architecture, 1, 0);
  add(BPF_RET, notify_tracer);
  add(BPF_W | BPF_ABS, offsetof(seccomp_data, nr));
  answer_if(BPF_JGE, first_foreign_number, notify_tracer);
  // A ring opens files without system calls. Programs do without one, as on older kernels.
  answer_if(BPF_JEQ, io_uring_setup_call, SECCOMP_RET_ERRNO | std::uint32_t{ENOSYS});
  for (const auto& call : call_table) {
    answer_if(BPF_JEQ, call.number, notify_tracer);
  }
  add(BPF_RET, SECCOMP_RET_ALLOW);
  return program;
}

}  // namespace

std::span<const TracedCall> traced_calls() { return call_table; }

bool is_native_call(std::uint32_t architecture, int number) {
  return architecture == own_architecture && number >= 0 &&
         std::cmp_less(number, first_foreign_number);
}

int install_call_filter() noexcept {
  auto instructions = make_filter();
  const sock_fprog program{.len = instructions.size(), .filter = instructions.data()};
  ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  const auto install = [&](unsigned flags) {
    return static_cast<int>(::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                                      flags | new_listener | allow_speculation, &program));
  };
  // From Linux 5.19 on, a signal does not interrupt a call that the tracer is looking at.
  const int listener = install(wait_killably);
  return listener >= 0 ? listener : install(0);
}

}  // namespace rlbench::process
