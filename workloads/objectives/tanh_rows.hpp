#pragma once

// The activation of a layer on the CPU, in one pass over its values each way. LibTorch takes
// several passes, and as many buffers. Both functions see rows that are as long as the bias.

#include <span>

namespace rlbench::objectives {

/// Replaces each value with the tanh of it plus its column's bias, to within 5e-7.
void add_bias_and_tanh(std::span<float> values, std::span<const float> bias);

/// From the results of that and their gradients, writes the gradients of its values, and adds to
/// those of its bias.
void tanh_gradients(std::span<const float> results, std::span<const float> of_results,
                    std::span<float> of_values, std::span<double> of_bias);

}  // namespace rlbench::objectives
