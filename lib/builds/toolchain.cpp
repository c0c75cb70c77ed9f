#include "lib/builds/toolchain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <system_error>
#include <vector>

#include "lib/files/files.hpp"
#include "lib/text/shell.hpp"
#include "lib/text/text.hpp"

namespace rlbench::builds {
namespace {

namespace fs = std::filesystem;

constexpr std::array compiler_variables{"CC", "CXX", "FC", "CUDACXX", "CUDAHOSTCXX", "RUSTC", "LD"};

constexpr std::array flag_variables{"CFLAGS",
                                    "CXXFLAGS",
                                    "CPPFLAGS",
                                    "FFLAGS",
                                    "LDFLAGS",
                                    "LDLIBS",
                                    "CUDAFLAGS",
                                    "CUDAARCHS",
                                    "NVCC_APPEND_FLAGS",
                                    "NVCC_PREPEND_FLAGS",
                                    "TORCH_CUDA_ARCH_LIST",
                                    "RUSTFLAGS",
                                    "RUSTUP_TOOLCHAIN",
                                    "GOFLAGS",
                                    "CPATH",
                                    "C_INCLUDE_PATH",
                                    "CPLUS_INCLUDE_PATH",
                                    "LIBRARY_PATH",
                                    "PKG_CONFIG_PATH",
                                    "CMAKE_ARGS",
                                    "CMAKE_BUILD_TYPE",
                                    "CMAKE_GENERATOR",
                                    "CMAKE_PREFIX_PATH",
                                    "CMAKE_TOOLCHAIN_FILE",
                                    "CONDA_PREFIX",
                                    "VIRTUAL_ENV"};

constexpr std::array c_compilers{"cc", "c++", "gcc", "g++", "clang", "clang++", "ld"};
constexpr std::array other_compilers{"nvcc", "gfortran", "rustc", "go", "python3"};

constexpr std::string_view aligning_flags = "-falign-functions=64 -falign-loops=64";

/// Where PATH has the program, passing over ccache where that poses as a compiler.
fs::path find_compiler(const std::string& name, const process::Environment& environment) {
  for (const auto& folder : text::split(process::variable("PATH", environment), ':')) {
    std::error_code ignored;
    auto program = process::find_program(name, {{"PATH", folder}});
    if (!program.empty() && fs::canonical(program, ignored).filename() != "ccache") {
      return program;
    }
  }
  return {};
}

/// Whether it is a name such as cc, g++-14 or x86_64-linux-gnu-gcc.
bool is_c_compiler(const std::string& name) {
  const auto plain = '-' + text::trimmed(name, "-.0123456789");
  return std::ranges::any_of(std::array{"-cc", "-c++", "-gcc", "-g++", "-clang", "-clang++"},
                             [&](const char* end) { return plain.ends_with(end); });
}

/// The model and the instruction sets, for which -march=native compiles.
std::string describe_processor() {
  const auto all = files::try_read("/proc/cpuinfo").value_or("");
  std::string text;
  for (const auto& line : text::split(all.substr(0, all.find("\n\n")), '\n')) {
    for (const char* key : {"model name", "flags", "CPU part", "Features"}) {
      text += line.starts_with(key) ? line + '\n' : "";
    }
  }
  return text;
}

/// Whether a script has $NAME or ${NAME. The shell's own variables do not shape a build.
bool names_variable(const std::string& script, const std::string& name) {
  if (name == "PWD" || name == "OLDPWD" || name == "_") {
    return false;
  }
  return std::ranges::any_of(std::array{'$' + name, "${" + name}, [&](const std::string& use) {
    for (auto at = script.find(use); at != std::string::npos; at = script.find(use, at + 1)) {
      if (const auto next = script.substr(at + use.size(), 1);
          next.empty() || !text::is_plain(next, "_")) {
        return true;
      }
    }
    return false;
  });
}

}  // namespace

process::Environment with_aligning_compilers(process::Environment environment,
                                             const fs::path& folder) {
  files::make_directories(folder);
  for (const auto& searched : text::split(process::variable("PATH", environment), ':')) {
    std::error_code ignored;
    for (const auto& item : fs::directory_iterator(searched, ignored)) {
      const auto name = item.path().filename().string();
      const auto compiler = is_c_compiler(name) ? find_compiler(name, environment) : fs::path();
      if (!compiler.empty()) {
        files::write_atomically(folder / name,
                                fmt::format("#!/bin/sh\nexec {} {} \"$@\"\n",
                                            text::shell_word(compiler.string()), aligning_flags));
        fs::permissions(folder / name, fs::perms::owner_all);
        // ccache knows a compiler by its size and time.
        fs::last_write_time(folder / name, fs::last_write_time(compiler));
      }
    }
  }
  for (const char* name : {"CC", "CXX"}) {
    if (process::variable(name, environment).contains('/')) {
      environment[name] += fmt::format(" {}", aligning_flags);
    }
  }
  environment["PATH"] = folder.string() + ':' + environment["PATH"];
  return environment;
}

std::string describe_toolchain(const std::string& command, const process::Environment& environment,
                               const fs::path& conda_prefix) {
  std::string text = command.empty() ? "" : describe_processor();
  for (const auto& [name, value] : environment) {
    text += names_variable(command, name) ? fmt::format("{}={}\n", name, value) : "";
  }
  std::vector<std::string> programs(other_compilers.begin(), other_compilers.end());
  if (conda_prefix.empty() || !fs::exists(conda_prefix / "bin" / "cc")) {
    programs.insert(programs.end(), c_compilers.begin(), c_compilers.end());
  }
  for (const char* name : compiler_variables) {
    text += fmt::format("{}={}\n", name, process::variable(name, environment));
    // Each word, as in CC="ccache gcc".
    std::ranges::copy(text::split(process::variable(name, environment), ' '),
                      std::back_inserter(programs));
  }
  for (const char* name : flag_variables) {
    text += fmt::format("{}={}\n", name, process::variable(name, environment));
  }
  for (const auto& name : programs) {
    std::error_code ignored;
    const auto program = fs::canonical(find_compiler(name, environment), ignored);
    text += fmt::format("{} is {}\n", name, program.string());
    if (conda_prefix.empty() || !program.string().starts_with(conda_prefix.string())) {
      text += fmt::format("{} {}\n", fs::file_size(program, ignored),
                          fs::last_write_time(program, ignored).time_since_epoch().count());
    }
  }
  return text;
}

}  // namespace rlbench::builds
