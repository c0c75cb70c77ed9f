#include <algorithm>
#include <filesystem>
#include <functional>
#include <string_view>
#include <utility>

#include "lib/init/detect.hpp"
#include "lib/init/python.hpp"
#include "lib/text/shell.hpp"
#include "lib/text/text.hpp"

namespace rlbench::init {
namespace {

namespace fs = std::filesystem;

bool in_name(char letter) { return text::is_plain({&letter, 1}, "_"); }

/// `signature` starts at the opening bracket.
bool takes_fixture(std::string_view signature) {
  constexpr std::string_view fixture = "benchmark";
  int depth = 0;
  for (std::size_t i = 0; i < signature.size(); ++i) {
    depth += static_cast<int>(signature[i] == '(') - static_cast<int>(signature[i] == ')');
    if (depth == 0) {
      return false;
    }
    if (const auto rest = signature.substr(i + 1);
        !in_name(signature[i]) && rest.starts_with(fixture) && rest.size() > fixture.size() &&
        !in_name(rest[fixture.size()])) {
      return true;
    }
  }
  return false;
}

bool has_benchmark(std::string_view source) {
  constexpr std::string_view start = "def test";
  for (auto at = source.find(start); at != std::string_view::npos;
       at = source.find(start, at + 1)) {
    if (takes_fixture(source.substr(std::min(source.find('(', at), source.size())))) {
      return true;
    }
  }
  return false;
}

/// Whether pytest finds it in a folder, by default.
bool is_collected(const fs::path& file) {
  const auto name = file.filename().string();
  return name.starts_with("test_") || name.ends_with("_test.py");
}

bool has_codspeed_mark(std::string_view source) {
  return source.contains("codspeed_benchmark") ||
         (source.contains("mark.benchmark") && !has_benchmark(source));
}

/// The plugins that the project's benchmarks are written for.
std::vector<std::string> plugins_of(const Files& files, const std::vector<std::string>& found) {
  const auto mentions = [&](std::string_view word) {
    return std::ranges::any_of(files, [&](const auto& file) { return file.second.contains(word); });
  };
  const bool codspeed = mentions("codspeed") || std::ranges::any_of(found, [&](const auto& path) {
                          return has_codspeed_mark(files.at(path));
                        });
  std::vector<std::string> packages{"pytest"};
  if (!codspeed || mentions("pytest-benchmark")) {
    packages.emplace_back("pytest-benchmark");
  }
  if (codspeed) {
    packages.emplace_back("pytest-codspeed");
  }
  return packages;
}

}  // namespace

void detect_pytest(const Files& files, DetectedConfig& detected) {
  std::vector<std::string> found;
  for (const auto& [path, content] : files) {
    if (path.ends_with(".py") &&
        (has_benchmark(content) || (is_collected(path) && has_codspeed_mark(content)))) {
      found.push_back(path);
    }
  }
  if (found.empty()) {
    return;
  }
  // Tests elsewhere that time something may also do what no benchmark run should.
  if (std::ranges::any_of(found, is_in_benchmark_folder)) {
    std::erase_if(found, std::not_fn(is_in_benchmark_folder));
  }
  const auto folders = benchmark_folders_of(found);
  std::string run = "pytest";
  for (const auto& path : std::ranges::all_of(found, is_collected) ? folders : found) {
    run += ' ' + text::shell_word(as_argument(path));
  }
  DetectedSuite suite{.name = "pytest", .kind = "pytest", .run = run, .benchmarks = folders};
  add_python_needs(files, plugins_of(files, found), suite, detected);
  detected.suites.push_back(std::move(suite));
}

}  // namespace rlbench::init
