#pragma once

// In: the functions that were entered. Out: all the code and data that a later call could get to.

#include <cstdint>
#include <set>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "lib/observe/code_graph.hpp"

namespace rlbench::observe {

enum class Stage : std::uint8_t {
  /// The worker's start, which runs once, so that what it entered is all that it runs.
  start,
  /// A benchmark, whose later calls may take branches that the observed ones did not.
  benchmark,
};

/// The paths in these are the keys of the graph's outlines.
struct EnteredCode {
  Lines entered;
  Lines inspected;
};

class CodeUse {
 public:
  CodeUse(const CodeGraph& graph, const Sides<EnteredCode>& code, Stage stage);

  struct State {
    bool entered = false;
    bool inspected = false;
    /// For a function: it was entered, or a later call may enter it. For a class: its methods may.
    bool may_run = false;
  };

  [[nodiscard]] const State& of(std::size_t node) const { return states_[node]; }

  /// Whether code that may run mentions one of the node's names, or a name that is made from it.
  [[nodiscard]] bool mentions(std::size_t node) const { return mention_of(node) != Mention::none; }
  /// Whether such code in the node's own module does.
  [[nodiscard]] bool module_mentions(std::size_t node) const;
  /// Whether that code passes the module on whole.
  [[nodiscard]] bool has_whole(const CodeGraph::Module& module) const {
    return whole_.contains(module.outline->module);
  }
  [[nodiscard]] bool has_loaded(const std::string& file) const { return loaded_.contains(file); }
  [[nodiscard]] bool has_entered(const std::string& file) const { return entered_.contains(file); }
  /// The code that certainly ran: the functions that were entered, and the effects of modules.
  [[nodiscard]] const std::set<std::size_t>& certain() const { return certain_; }

 private:
  /// How a name is mentioned. Each kind implies those before it.
  enum class Mention : std::uint8_t {
    none,
    /// Its value is read, but it is not called.
    read,
    /// Code that may run uses it.
    possible,
    /// Code that was entered uses it.
    certain,
  };

  void add_lines(const CodeGraph::Module& module, const std::set<int>& lines, bool inspected);
  void mention(const std::vector<std::string>& names, Mention how);
  void follow(std::size_t node, Mention how);
  void offer(std::size_t node);
  void may_run(std::size_t function, Mention how);
  void use_class(std::size_t type);
  [[nodiscard]] Mention mention_of(std::size_t node) const;

  const CodeGraph* graph_;
  Stage stage_;
  std::vector<State> states_;
  /// How strongly each node's own mentions have been followed.
  std::vector<Mention> followed_;
  std::unordered_map<std::string_view, Mention> mentions_;
  std::unordered_set<std::string_view> whole_;
  std::set<std::string> loaded_;
  std::set<std::string> entered_;
  std::set<std::size_t> certain_;
  /// The nodes to look at again, since one of their names or their class has come into use.
  std::vector<std::size_t> waiting_;
};

/// Whether Python calls a method of this name without any code naming it, as it does `__eq__`.
[[nodiscard]] bool is_special(const Definition& definition);

}  // namespace rlbench::observe
