#pragma once

// Instantiates `enqueue` for every kernel. An implementation of runtime.hpp includes this once,
// below its `enqueue`.

#include "workloads/kernels/row_kernels.hpp"
#include "workloads/kernels/scan_kernels.hpp"
#include "workloads/kernels/tree_kernels.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define RLBENCH_KERNELS_OF_VALUE(Value)                              \
  template void enqueue(const ForEach<ClearTree<Value>>&, int);      \
  template void enqueue(const UpdateInBlock<Value>&, int);           \
  template void enqueue(const ForEach<ClaimLeaves<Value>>&, int);    \
  template void enqueue(const ForEach<WriteLeaves<Value>>&, int);    \
  template void enqueue(const ForEach<ClimbPaths<Value>>&, int);     \
  template void enqueue(const ForEach<ClimbLevel<Value>>&, int);     \
  template void enqueue(const ForEach<QueryRanges<Value>>&, int);    \
  template void enqueue(const ForEach<SearchPrefixes<Value>>&, int); \
  template void enqueue(const ForEach<SampleLeaves<Value>>&, int);   \
  template void enqueue(const SummariseTiles<Value>&, int);          \
  template void enqueue(const CarryAcrossTiles<Value>&, int);        \
  template void enqueue(const FinishTiles<Value>&, int)

#define RLBENCH_KERNELS_OF_WORD(Word)                                    \
  template void enqueue(const ForEach<MoveEpisodes<Word, true>>&, int);  \
  template void enqueue(const ForEach<MoveEpisodes<Word, false>>&, int); \
  template void enqueue(const ForEach<GatherRows<Word>>&, int)
// NOLINTEND(bugprone-macro-parentheses)

namespace rlbench::kernels::runtime {

RLBENCH_KERNELS_OF_VALUE(float);
RLBENCH_KERNELS_OF_VALUE(double);
RLBENCH_KERNELS_OF_WORD(std::uint8_t);
RLBENCH_KERNELS_OF_WORD(std::uint32_t);
RLBENCH_KERNELS_OF_WORD(std::uint64_t);
RLBENCH_KERNELS_OF_WORD(WideWord);
template void enqueue(const ForEach<MaskEpisodes>&, int);

}  // namespace rlbench::kernels::runtime
