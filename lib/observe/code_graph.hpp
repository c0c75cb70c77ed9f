#pragma once

// The definitions of both revisions' modules, joined by the names that they bind and mention.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "lib/model/sides.hpp"
#include "lib/observe/observation.hpp"
#include "lib/observe/outline.hpp"

namespace rlbench::observe {

/// Each file's outline on either side. A file that has not changed has the same one on both.
using Outlines = std::map<std::string, Sides<const Outline*>>;

class CodeGraph {
 public:
  struct Module {
    std::string file;
    const Outline* outline = nullptr;
    /// The position of its first definition among the nodes. The others follow in order.
    std::size_t first = 0;
  };
  struct Node {
    const Definition* definition = nullptr;
    const Module* module = nullptr;
    std::optional<std::size_t> parent;
    std::vector<std::size_t> children;
    /// For an effect: the containers in which the functions that it calls may keep what it
    /// mentions.
    std::vector<std::string_view> registries;
  };

  explicit CodeGraph(const Outlines& outlines);

  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }

  /// Null if the side has no outline of that file.
  [[nodiscard]] const Module* module_of(Side side, const std::string& file) const;

  /// The innermost definitions that hold a line.
  [[nodiscard]] static std::vector<std::size_t> nodes_at(const Module& module, int line);

  /// The nodes that bind a name, or have it among their registries.
  [[nodiscard]] std::span<const std::size_t> nodes_that_bind(std::string_view name) const;

  /// Whether any definition mentions the name.
  [[nodiscard]] bool is_mentioned(std::string_view name) const { return mentioned_.contains(name); }

  /// Whether any code may get at one of a node's names through the node's module.
  [[nodiscard]] bool is_exported(std::size_t node) const;

  /// The class that a node is a member of, if it is one.
  [[nodiscard]] std::optional<std::size_t> class_of(std::size_t node) const;

 private:
  void add_module(const std::string& file, const Outline& outline);
  void add_registries();

  Outlines outlines_;
  std::map<const Outline*, Module> modules_;
  std::vector<Node> nodes_;
  std::unordered_map<std::string_view, std::vector<std::size_t>> binders_;
  std::unordered_set<std::string_view> mentioned_;
};

}  // namespace rlbench::observe
