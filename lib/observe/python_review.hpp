#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "lib/observe/changed_functions.hpp"
#include "lib/observe/finding.hpp"
#include "lib/observe/inputs.hpp"
#include "lib/observe/reach.hpp"

namespace rlbench::observe {

/// What the Python workers of both sides did over some time.
struct TracedPair {
  Sides<EnteredCode> code;
  bool modules_differ = false;
  /// Code may have run that a worker did not report.
  bool has_gap = false;
};

/// Keeps the traces of one suite's Python workers, until all are known and the outlines of their
/// modules can be made in one go.
class PythonReview {
 public:
  explicit PythonReview(const Revisions& revisions) : revisions_(&revisions) {}

  [[nodiscard]] std::shared_ptr<const TracedPair> traces_of(
      const Sides<const Activity*>& activities, const InputDifferences& differences);

  void add(std::shared_ptr<const TracedPair> start, std::shared_ptr<const TracedPair> own,
           Finding& finding);

  /// Adds to each finding the changed code that reaches it.
  void finish(ChangedFunctions& functions);

 private:
  struct Benchmark {
    std::shared_ptr<const TracedPair> start;
    std::shared_ptr<const TracedPair> own;
    Finding* finding = nullptr;
  };

  /// Nothing if a file has no outline.
  [[nodiscard]] std::optional<Outlines> outline_loaded(Outliner& outliner) const;
  [[nodiscard]] bool is_only_layout(Outliner& outliner) const;
  void add_reach(const TracedPair& traces, const ReachedCode& reached, Finding& finding) const;
  void note_runs(ChangedFunctions& functions) const;

  const Revisions* revisions_;
  std::string python_;
  std::vector<Benchmark> benchmarks_;
  /// Keys: all the code that head entered, the modules that differ, and the other files that do.
  Lines entered_;
  std::set<std::string> modules_;
  std::set<std::string> files_;
};

}  // namespace rlbench::observe
