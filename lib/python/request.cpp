#include "lib/python/request.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "lib/config/pattern.hpp"
#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/json/read.hpp"
#include "lib/python/asv_conf.hpp"
#include "lib/python/user_python.hpp"
#include "lib/text/shell.hpp"
#include "lib/text/text.hpp"

namespace rlbench::python {
namespace {

class RequestReader {
 public:
  explicit RequestReader(std::filesystem::path checkout) : checkout_(std::move(checkout)) {}

  void add_word(const std::string& word) {
    if (const auto option = std::exchange(option_, {}); !option.empty()) {
      add_option(option, word);
    } else if (word == "-r" || word == "--requirement") {
      option_ = "-r";
    } else if (word == "-c" || word == "--constraint") {
      option_ = "-c";
    } else if (word == "--group") {
      option_ = word;
    } else if (!word.starts_with('-')) {
      request_.requirements.push_back(word);
      note_project(word);
    } else if (word != "-e") {
      throw Error("`install` takes projects, packages, -r, -c and --group, but not " + word,
                  "put other options of pip in a requirements file, and name that with -r");
    }
  }

  Request request() && {
    if (!option_.empty()) {
      throw Error("`install` ends with " + option_, "give it a value");
    }
    for (const auto& settings : asv_settings_) {
      request_.requirements.append_range(matrix_requirements(settings, request_.declarations));
    }
    request_.declarations += fmt::to_string(fmt::join(request_.requirements, "\n"));
    return std::move(request_);
  }

 private:
  void add_option(const std::string& option, std::string value) {
    const auto file = checkout_ / value;
    if (option == "--group") {
      const auto colon = value.rfind(':');
      const auto settings =
          checkout_ / (colon == std::string::npos ? "pyproject.toml" : value.substr(0, colon));
      value.erase(0, colon + 1);
      project_at(settings.parent_path()).groups.push_back(value);
      request_.options.emplace_back(option, settings.string() + ':' + value);
    } else if (is_asv_conf(file)) {
      asv_settings_.push_back(json::parse_with_comments(files::read(file), value));
    } else {
      request_.options.emplace_back(option, file);
      if (file.filename() == "pyproject.toml") {
        project_at(file.parent_path()).with_dependencies = true;
      } else {
        read_file(file);
      }
    }
  }

  WantedProject& project_at(const std::filesystem::path& path) {
    const auto folder = (path / "").lexically_normal().parent_path();
    const auto [entry, is_new] = request_.projects.try_emplace(folder);
    for (const char* name : {"pyproject.toml", "setup.cfg", "setup.py"}) {
      request_.declarations += is_new ? files::try_read(folder / name).value_or("") + '\n' : "";
    }
    return entry->second;
  }

  void note_project(const std::string& word) {
    const auto bracket = std::min(word.find('['), word.size());
    const auto folder = checkout_ / word.substr(0, bracket);
    if (std::error_code unreadable;
        (word.starts_with('.') || word.contains('/')) && is_directory(folder, unreadable)) {
      auto& project = project_at(folder);
      project.with_dependencies = true;
      const auto extras = text::trimmed(word.substr(std::min(bracket + 1, word.size())), "]");
      project.extras.append_range(text::split(text::replaced(extras, " ", ""), ','));
    }
  }

  /// uv and pip read the file themselves, and say what is wrong with it.
  // NOLINTNEXTLINE(misc-no-recursion): files include others
  void read_file(const std::filesystem::path& file) {
    const auto bytes = files::try_read(file).value_or("");
    if (bytes.find_first_not_of(" \t\r\n") == std::string::npos ||
        !seen_.insert(weakly_canonical(file)).second) {
      return;
    }
    const auto content = text::replaced(json::decode(bytes, file), "\r", "");
    request_.declarations += content + '\n';
    for (auto line : text::split(content, '\n')) {
      if (line.starts_with("--") && line.find('=') < line.find(' ')) {
        line[line.find('=')] = ' ';
      }
      const auto words = text::split(text::replaced(line, "\t", " "), ' ');
      const auto is = [&](const char* brief, const char* whole) {
        return words.size() > 1 && (words[0] == brief || words[0] == whole);
      };
      if (is("-r", "--requirement") || is("-c", "--constraint")) {
        read_file(file.parent_path() / words[1]);
      } else if (is("-i", "--index-url")) {
        request_.indexes.push_back(words[1]);
      } else if (is("", "--extra-index-url")) {
        request_.extra_indexes.push_back(words[1]);
      } else if (!words.empty()) {
        note_project(words[is("-e", "--editable") ? 1 : 0]);
      }
    }
  }

  std::filesystem::path checkout_;
  Request request_;
  /// The option whose value is the next word.
  std::string option_;
  std::vector<json::Value> asv_settings_;
  std::set<std::filesystem::path> seen_;
};

}  // namespace

Request read_request(const std::string& install, const std::filesystem::path& checkout) {
  RequestReader reader(checkout);
  for (const auto& words : text::shell_commands(install)) {
    for (const auto& word : words) {
      reader.add_word(word.value);
    }
  }
  return std::move(reader).request();
}

std::map<std::string, std::string> bounds_in(const std::string& declarations) {
  static const config::Pattern bounded(
      R"(^\s*(?<name>[A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?[ (]*((?:(?:[<>=!~]=|[<>]) *[\w.*+!]+[ ,]*)+))",
      "rlbench");
  constexpr std::size_t longest_requirement = 200;
  std::map<std::string, std::set<std::string>> found;
  const auto pieces = text::replaced(text::replaced(declarations, "\"", "\n"), "'", "\n");
  for (const auto& piece : text::split(pieces, '\n')) {
    if (const auto captures = bounded.captures_in(piece.substr(0, longest_requirement))) {
      found[normalised(captures->name)].insert(text::replaced(captures->value, " ", ""));
    }
  }
  std::map<std::string, std::string> bounds;
  for (const auto& [name, each] : found) {
    bounds[name] = fmt::to_string(fmt::join(each, " and "));
  }
  return bounds;
}

}  // namespace rlbench::python
