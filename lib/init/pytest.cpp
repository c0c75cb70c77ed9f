#include <algorithm>
#include <cctype>
#include <filesystem>
#include <ranges>

#include "lib/init/proposal.hpp"
#include "lib/revision/text.hpp"

namespace rlbench::init {
namespace {

namespace fs = std::filesystem;

bool in_name(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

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

/// So that no program takes it for an option, or for a file of arguments.
std::string as_argument(const std::string& path) {
  return path.starts_with('-') || path.starts_with('@') ? "./" + path : path;
}

std::vector<std::string> pip_install(const Files& files, const std::vector<std::string>& homes) {
  std::vector<std::string> words{"python3", "-m", "pip", "install", "pytest", "pytest-benchmark"};
  std::vector<std::string> lists{"requirements.txt"};
  for (const auto& home : homes) {
    lists.push_back(home + "/requirements.txt");
  }
  for (const auto& list : lists) {
    if (files.contains(list)) {
      words.insert(words.end(), {"-r", as_argument(list)});
    }
  }
  const auto settings = files.find("pyproject.toml");
  if (files.contains("setup.py") ||
      (settings != files.end() &&
       (settings->second.contains("[project]") || settings->second.contains("[build-system]")))) {
    words.insert(words.end(), {"-e", "."});
  }
  return words;
}

}  // namespace

void propose_pytest(const Files& files, Proposal& proposal) {
  std::vector<std::string> found;
  for (const auto& [path, content] : files) {
    if (path.ends_with(".py") && has_benchmark(content)) {
      found.push_back(path);
    }
  }
  if (found.empty()) {
    return;
  }
  const auto homes = homes_of(found);
  std::string run = "pytest";
  for (const auto& path : std::ranges::all_of(found, is_collected) ? homes : found) {
    run += ' ' + revision::shell_word(as_argument(path));
  }
  proposal.suites.push_back({.name = "pytest", .kind = "pytest", .run = run, .benchmarks = homes});
  proposal.python = true;
  proposal.installs.push_back(pip_install(files, homes));
  proposal.notes.emplace_back(
      "The suite 'pytest' runs the pytest on PATH, which needs pytest-benchmark and your "
      "dependencies. If the project has to be compiled, give the suite a `build`.");
}

}  // namespace rlbench::init
