#include <rlbench/harness.hpp>

int main() { return rlbench::serve(); }
