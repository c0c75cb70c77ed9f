#pragma once

// Whether a change to Python modules can matter. In: the modules' outlines on both sides, and the
// code that each side entered. Out: the changed code that is reached. In doubt, it is.

#include <string>
#include <vector>

#include "lib/model/changed_code.hpp"
#include "lib/observe/code_use.hpp"

namespace rlbench::observe {

/// How one side's definition differs from its namesake on the other side.
struct Edit {
  /// Its position in the outline.
  std::size_t position = 0;
  /// This is also true if the other side lacks it.
  bool head = false;
  bool body = false;
  bool docstring = false;
};

/// The definitions of `own` that differ in `other`, which is null if that side lacks the file.
[[nodiscard]] std::vector<Edit> edits_in(const Outline& own, const Outline* other);

/// The files are keys of the outlines. The lines are head's, or 0.
struct ReachedCode {
  /// The changed functions that ran.
  std::set<model::ChangedCode> entered;
  /// The other changes that may matter.
  std::set<model::ChangedCode> possible;
  /// The sides entered different functions, whatever the cause.
  bool paths_differ = false;
};

class CodeChange {
 public:
  explicit CodeChange(const Outlines& outlines);

  [[nodiscard]] ReachedCode reach(const Sides<EnteredCode>& code, Stage stage) const;

 private:
  struct EditedModule {
    const CodeGraph::Module* module = nullptr;
    Side side = Side::head;
    std::vector<Edit> edits;
    bool effects = false;
    bool docstring = false;
  };

  [[nodiscard]] bool reaches(const CodeUse& use, std::size_t node, const Edit& edit,
                             Stage stage) const;
  [[nodiscard]] bool reaches_data(const CodeUse& use, std::size_t node, Stage stage) const;
  [[nodiscard]] bool reads_docstring(const CodeUse& use, const CodeGraph::Module& module,
                                     std::span<const std::string> names, Stage stage) const;
  [[nodiscard]] std::set<std::pair<std::string, std::string>> names_entered(
      Side side, const Lines& lines) const;

  CodeGraph graph_;
  std::vector<EditedModule> edited_;
};

}  // namespace rlbench::observe
