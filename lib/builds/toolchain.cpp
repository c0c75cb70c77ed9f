#include "lib/builds/toolchain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <system_error>
#include <vector>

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

/// The file that runs in the end, behind links and behind ccache posing as the compiler.
fs::path real_program(const std::string& name, const process::Environment& environment) {
  for (const auto& folder : text::split(process::variable("PATH", environment), ':')) {
    std::error_code ignored;
    auto program = fs::canonical(process::find_program(name, {{"PATH", folder}}), ignored);
    if (!program.empty() && program.filename() != "ccache") {
      return program;
    }
  }
  return {};
}

}  // namespace

std::string describe_toolchain(const process::Environment& environment,
                               const fs::path& conda_prefix) {
  std::string text;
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
    const auto program = real_program(name, environment);
    text += fmt::format("{} is {}\n", name, program.string());
    if (std::error_code ignored;
        conda_prefix.empty() || !program.string().starts_with(conda_prefix.string())) {
      text += fmt::format("{} {}\n", fs::file_size(program, ignored),
                          fs::last_write_time(program, ignored).time_since_epoch().count());
    }
  }
  return text;
}

}  // namespace rlbench::builds
