#include "lib/observe/changed_functions.hpp"

#include <algorithm>
#include <ranges>

#include "lib/observe/audit.hpp"
#include "lib/observe/reach.hpp"

namespace rlbench::observe {
namespace {

/// Whether a file is Python that the project's users run. Nobody expects a benchmark of a test.
bool is_product_code(const std::string& file) {
  return file.ends_with(".py") &&
         std::ranges::none_of(std::filesystem::path(file), [](const std::filesystem::path& part) {
           return name_fits(part,
                            ".* test tests doc docs examples test_*.py *_test.py conftest.py "
                            "setup.py noxfile.py");
         });
}

}  // namespace

void ChangedFunctions::add_entered(const std::string& file, const std::set<int>& lines) {
  entered_[file].insert_range(lines);
}

void ChangedFunctions::add_revisions(const Revisions& revisions, Outliner& outliner) {
  if (changed_ || revisions.changed().empty()) {
    return;
  }
  auto files = revisions.changed() | std::views::filter(is_product_code);
  std::set<std::filesystem::path> paths;
  for (const auto& file : files) {
    paths.insert({revisions[Side::base].checkout / file, revisions[Side::head].checkout / file});
  }
  outliner.add(paths);
  auto& changed = changed_.emplace();
  for (const auto& file : files) {
    const auto* head = outliner.find(revisions[Side::head].checkout / file);
    if (head == nullptr) {
      continue;
    }
    for (const auto& edit : edits_in(*head, outliner.find(revisions[Side::base].checkout / file))) {
      const auto& each = head->definitions[edit.position];
      if (each.kind == Definition::Kind::function && (edit.head || edit.body)) {
        changed[file].push_back(each);
      }
    }
  }
}

std::optional<std::vector<model::ChangedCode>> ChangedFunctions::not_run() const {
  if (!changed_) {
    return std::nullopt;
  }
  std::vector<model::ChangedCode> found;
  for (const auto& [file, functions] : *changed_) {
    const auto lines = entered_.find(file);
    // A function inside one that is listed says nothing new.
    int listed_up_to = 0;
    for (const auto& each : functions) {
      if (!whole_files_.contains(file) && each.line > listed_up_to &&
          (lines == entered_.end() || !lines->second.contains(each.first_line))) {
        found.push_back({.file = file, .line = each.line, .name = each.name});
        listed_up_to = each.last_line;
      }
    }
  }
  return found;
}

}  // namespace rlbench::observe
