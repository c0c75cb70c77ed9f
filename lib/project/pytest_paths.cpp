#include "lib/project/pytest_paths.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <span>
#include <utility>

namespace rlbench::project {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

/// Those of pytest and its usual plugins whose value could be the name of a file or a folder.
constexpr auto options_with_values = std::to_array<std::string_view>({"-c",
                                                                      "-k",
                                                                      "-m",
                                                                      "-o",
                                                                      "-p",
                                                                      "--basetemp",
                                                                      "--benchmark-histogram",
                                                                      "--benchmark-json",
                                                                      "--benchmark-storage",
                                                                      "--confcutdir",
                                                                      "--config-file",
                                                                      "--cov",
                                                                      "--cov-config",
                                                                      "--deselect",
                                                                      "--ignore",
                                                                      "--ignore-glob",
                                                                      "--junit-xml",
                                                                      "--junitxml",
                                                                      "--log-file",
                                                                      "--rootdir",
                                                                      "<",
                                                                      ">",
                                                                      ">>",
                                                                      "2>"});

/// The words of each simple command, without their quotes.
std::vector<Words> commands_in(std::string_view script) {
  std::vector<Words> commands(1);
  std::string word;
  const auto end_word = [&] {
    if (!word.empty()) {
      commands.back().push_back(std::exchange(word, ""));
    }
  };
  char quote = 0;
  for (std::size_t i = 0; i < script.size(); ++i) {
    const char letter = script[i];
    if (letter == '\\' && quote != '\'' && i + 1 < script.size()) {
      ++i;
      word.append(script[i] == '\n' ? 0 : 1, script[i]);
    } else if (quote == 0 && (letter == '\'' || letter == '"')) {
      quote = letter;
    } else if (quote != 0 && letter == quote) {
      quote = 0;
    } else if (quote != 0 || !std::string_view(" \t\n;&|()").contains(letter)) {
      word += letter;
    } else {
      end_word();
      if (letter != ' ' && letter != '\t') {
        commands.emplace_back();
      }
    }
  }
  end_word();
  return commands;
}

bool starts_pytest(const std::string& word) {
  const auto name = word.substr(word.rfind('/') + 1);
  return name == "pytest" || name == "py.test" || name == "pytest-3" || name == "-mpytest";
}

Words paths_among(std::span<const std::string> arguments, const fs::path& folder) {
  Words paths;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto& word = arguments[i];
    if (word == "--pyargs") {
      return {};
    }
    if (std::ranges::contains(options_with_values, word)) {
      ++i;
    } else if (!word.starts_with('-')) {
      auto path = (folder / word.substr(0, word.find("::")) / "").lexically_normal().string();
      if (!path.ends_with('/') || path.starts_with("../") || path.starts_with('/') ||
          path.find_first_of("$`") != std::string::npos) {
        return {};
      }
      path.pop_back();
      paths.push_back(std::move(path));
    }
  }
  return paths;
}

}  // namespace

std::vector<std::string> pytest_paths(std::string_view command) {
  fs::path folder;
  Words paths;
  for (const auto& words : commands_in(command)) {
    if (words.size() == 2 && words.front() == "cd") {
      folder /= words.back();
    } else if (const auto start = std::ranges::find_if(words, starts_pytest);
               start != words.end()) {
      // The last counts: an earlier one may only install it.
      paths = paths_among({start + 1, words.end()}, folder);
    }
  }
  return paths;
}

}  // namespace rlbench::project
