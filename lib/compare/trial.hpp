#pragma once

#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "lib/compare/pair.hpp"
#include "lib/compare/rule.hpp"

namespace rlbench::compare {

/// One benchmark's way from its first pair to its verdict. With one entrant, or once a side has
/// dropped out, the other is measured alone: it must still work, and goes in its result file.
class Trial {
 public:
  Trial(Sides<std::optional<Entrant>> entrants, Gate gate, std::size_t processes_alone = 1);

  /// Measures one more pair.
  void advance(suite::Conditions conditions, std::mt19937_64& random);

  /// How many more pairs there will be at the least; 0 when the trial is over.
  [[nodiscard]] std::size_t pairs_left() const;

  /// The mean time that a pair has taken; nothing before the first.
  [[nodiscard]] std::optional<double> seconds_per_pair() const;

  /// As head knows it, if it does.
  [[nodiscard]] const suite::Benchmark& benchmark() const;

  [[nodiscard]] const Sides<std::optional<Entrant>>& entrants() const { return entrants_; }
  [[nodiscard]] const Gate& gate() const { return gate_; }
  [[nodiscard]] const Sides<std::optional<Dropout>>& dropouts() const { return dropouts_; }
  /// Those in which a side ran alone come last.
  [[nodiscard]] const std::vector<PairSamples>& pairs() const { return pairs_; }
  /// One for each pair in which both sides ran.
  [[nodiscard]] const std::vector<double>& log_ratios() const { return log_ratios_; }
  [[nodiscard]] const std::optional<Judgement>& judgement() const { return judgement_; }
  [[nodiscard]] const std::set<std::string>& warnings() const { return knowledge_.warnings; }
  /// The sides count their work in different units, and the counts differ.
  [[nodiscard]] bool units_clash() const;

 private:
  [[nodiscard]] Sides<std::optional<Entrant>> remaining() const;

  Sides<std::optional<Entrant>> entrants_;
  Gate gate_;
  std::size_t processes_alone_;
  Knowledge knowledge_;
  Sides<std::optional<Dropout>> dropouts_;
  std::vector<PairSamples> pairs_;
  std::vector<double> log_ratios_;
  std::optional<Judgement> judgement_;
  double seconds_ = 0;
};

}  // namespace rlbench::compare
