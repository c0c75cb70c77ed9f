#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lib/observe/finding.hpp"
#include "lib/observe/foreign_files.hpp"
#include "lib/observe/inputs.hpp"
#include "lib/observe/observed_pass.hpp"
#include "lib/observe/python_review.hpp"

namespace rlbench::observe {

/// Audits the observed pairs of one suite, and finds which of its benchmarks the change reaches.
class SuiteReview {
 public:
  SuiteReview(Sides<const suite::Origin*> origins, model::MemoryLimit memory);
  SuiteReview(const SuiteReview&) = delete;
  SuiteReview& operator=(const SuiteReview&) = delete;
  SuiteReview(SuiteReview&&) = delete;
  SuiteReview& operator=(SuiteReview&&) = delete;
  ~SuiteReview() = default;

  /// Takes a pair at once, while its files are as it left them. `finding` must outlive this object.
  /// Throws an Error if the pair fails the audit.
  void add(const ObservedPair& pair, Finding& finding);

  /// Completes the findings, with what only the outlines of Python's modules can tell.
  void finish(ChangedFunctions& functions) { python_.finish(functions); }

 private:
  /// What one Activity of each side shows.
  struct Review {
    InputDifferences differences;
    std::set<std::string> warnings;
    std::optional<std::string> gap;
    bool uses_own_files = false;
    std::shared_ptr<const TracedPair> traces;
  };

  [[nodiscard]] Review review(const Sides<const Activity*>& activities,
                              const Sides<const Activity*>& starts);
  void add_differences(const Review& review, Finding& finding);
  void add_doubts(const ObservedPair& pair, bool uses_own_files, Finding& finding);

  Revisions revisions_;
  model::MemoryLimit memory_;
  InputComparer comparer_{revisions_};
  Sides<std::optional<ForeignFileFinder>> finders_;
  PythonReview python_{revisions_};
  /// The latest workers' start, which all their benchmarks share.
  Sides<std::shared_ptr<const Activity>> start_;
  Review start_review_;
  /// Whether each earlier run of the suite's program used the same files on both sides.
  std::optional<bool> earlier_runs_agree_;
};

}  // namespace rlbench::observe
