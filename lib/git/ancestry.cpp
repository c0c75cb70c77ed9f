#include "lib/git/ancestry.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "lib/text/text.hpp"

namespace rlbench::git {

std::vector<Commit> ancestry_path(const Git& git, const std::string& oldest,
                                  const std::string& newest) {
  std::map<std::string, Commit> commits;
  const auto add = [&](const std::string& choice, const std::string& range) {
    for (const auto& record :
         text::split(git.output({"log", "-z", "--format=%H %P%n%s", choice, range, "--"}), '\0')) {
      const auto end = std::min(record.find('\n'), record.size());
      const auto hashes = text::split(record.substr(0, end), ' ');
      commits[hashes.front()] = {.hash = hashes.front(),
                                 .parents = {hashes.begin() + 1, hashes.end()},
                                 .subject = record.substr(std::min(end + 1, record.size()))};
    }
  };
  add("-1", oldest);
  add("--ancestry-path", oldest + ".." + newest);
  std::vector<Commit> line{commits.at(newest)};
  while (line.back().hash != oldest) {
    const auto& parents = line.back().parents;
    const auto parent =
        std::ranges::find_if(parents, [&](const auto& hash) { return commits.contains(hash); });
    if (parent == parents.end()) {
      throw std::logic_error("a path needs an ancestor");
    }
    line.push_back(commits.at(*parent));
  }
  std::ranges::reverse(line);
  return line;
}

}  // namespace rlbench::git
