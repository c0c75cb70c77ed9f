#include <algorithm>
#include <filesystem>
#include <map>
#include <span>

#include "lib/init/cmake_calls.hpp"
#include "lib/text/text.hpp"

namespace rlbench::init {
namespace {

// Loops in loops, and lists that double, could otherwise take for ever.
constexpr std::size_t most_expanded_bytes = std::size_t{4} << 20U;
constexpr int deepest_loop = 8;

class CmakeExpander {
 public:
  // NOLINTNEXTLINE(misc-no-recursion): loops nest
  void run(std::span<const CmakeCall> calls, int depth) {
    while (!calls.empty() && spent_ < most_expanded_bytes) {
      const CmakeCall call{.name = calls.front().name,
                           .arguments = expanded(calls.front().arguments)};
      calls = calls.subspan(1);
      if (call.name != "foreach" || call.arguments.empty() || depth == deepest_loop) {
        note_variable(call);
        result.push_back(call);
        continue;
      }
      const auto end = std::ranges::find_if(calls, [open = 1](const CmakeCall& each) mutable {
        open +=
            static_cast<int>(each.name == "foreach") - static_cast<int>(each.name == "endforeach");
        return open == 0;
      });
      for (const auto& item : items_of(call.arguments)) {
        variables_[call.arguments.front()] = {item};
        run({calls.begin(), end}, depth + 1);
      }
      calls = {end, calls.end()};
    }
  }

  std::vector<CmakeCall> result;

 private:
  std::vector<std::string> expanded(const std::vector<std::string>& arguments) {
    std::vector<std::string> words;
    ++spent_;
    for (auto word : arguments) {
      for (auto at = word.rfind("${"); at != std::string::npos && spent_ < most_expanded_bytes;
           at = at == 0 ? std::string::npos : word.rfind("${", at - 1)) {
        const auto size = word.find('}', at) - at;
        if (const auto known = variables_.find(word.substr(at + 2, size - 2));
            known != variables_.end()) {
          std::string value;
          for (const auto& element : known->second) {
            value += (value.empty() ? "" : ";") + element;
          }
          word.replace(at, size + 1, value);
        }
        spent_ += word.size();
      }
      spent_ += word.size();
      words.append_range(text::split(word, ';'));
    }
    return words;
  }

  std::vector<std::string> items_of(const std::vector<std::string>& loop) {
    std::vector<std::string> items;
    bool names_lists = false;
    for (const auto& word : std::span(loop).subspan(1)) {
      if (word == "IN" || word == "LISTS" || word == "ITEMS") {
        names_lists = word == "LISTS";
      } else if (names_lists && variables_.contains(word)) {
        items.append_range(variables_.at(word));
      } else {
        items.push_back(names_lists ? "${" + word + '}' : word);
      }
    }
    return items;
  }

  void note_variable(const CmakeCall& call) {
    const auto& words = call.arguments;
    if (call.name == "set" && !words.empty()) {
      variables_[words[0]].assign(words.begin() + 1,
                                  std::ranges::find(words.begin() + 1, words.end(), "CACHE"));
    } else if (call.name == "list" && words.size() > 2 && words[0] == "APPEND") {
      variables_[words[1]].append_range(std::span(words).subspan(2));
    } else if (call.name == "get_filename_component" && words.size() > 2 && words[2] == "NAME_WE") {
      const auto name = std::filesystem::path(words[1]).filename().string();
      variables_[words[0]] = {name.substr(0, name.find('.'))};
    }
  }

  std::map<std::string, std::vector<std::string>> variables_;
  std::size_t spent_ = 0;
};

}  // namespace

std::vector<CmakeCall> expand_variables(const std::vector<CmakeCall>& calls) {
  CmakeExpander expander;
  expander.run(calls, 0);
  return std::move(expander.result);
}

}  // namespace rlbench::init
