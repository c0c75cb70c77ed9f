#include "lib/harness/registry.hpp"

namespace rlbench {

std::vector<harness::Entry>& harness::registry() {
  static std::vector<Entry> entries;
  return entries;
}

Benchmark::Benchmark(const Description& description, const std::function<void(State&)>& body) {
  const auto add = [&](const std::optional<std::string>& param) {
    const auto name = description.name + (param ? "[" + *param + "]" : "");
    harness::registry().push_back(
        {.fullname = description.group.empty() ? name : description.group + "::" + name,
         .name = name,
         .group = description.group,
         .param = param,
         .tags = description.tags,
         .body = body});
  };
  if (description.params.empty()) {
    add(std::nullopt);
  }
  for (const auto& param : description.params) {
    add(param);
  }
}

}  // namespace rlbench
