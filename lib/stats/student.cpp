#include "lib/stats/student.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <map>
#include <utility>

namespace rlbench::stats {

double student_critical_value(double degrees_of_freedom, double alpha) {
  // Simulations ask for the same few values many thousands of times.
  thread_local std::map<std::pair<double, double>, double> known;
  const auto [entry, added] = known.try_emplace({degrees_of_freedom, alpha});
  if (added) {
    entry->second = quantile(complement(boost::math::students_t(degrees_of_freedom), alpha));
  }
  return entry->second;
}

}  // namespace rlbench::stats
