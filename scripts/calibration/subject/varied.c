// Twenty benchmarks: ten kinds of work at two sizes. Each call repeats a piece of work as often as
// knobs.h says. That file also holds head's unrelated edit, which comes before all the code here.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "knobs.h"

enum { most = 4096, kinds = 10 };

static unsigned* numbers;
static unsigned* scratch;
static volatile double sink;

static int compare(const void* one, const void* other) {
  return (*(const unsigned*)one > *(const unsigned*)other) -
         (*(const unsigned*)one < *(const unsigned*)other);
}

static void sort(unsigned size) {
  memcpy(scratch, numbers, size / 4 * sizeof *numbers);
  qsort(scratch, size / 4, sizeof *scratch, compare);
}

static void hash(unsigned size) {
  unsigned state = 0;
  for (unsigned i = 0; i < size; ++i) {
    state = (state ^ numbers[i]) * 16777619U;
  }
  sink = state;
}

static void chase(unsigned size) {
  unsigned at = 0;
  for (unsigned i = 0; i < size; ++i) {
    at = (numbers[at] + i) % most;
  }
  sink = at;
}

static void waves(unsigned size) {
  double sum = 0;
  for (unsigned i = 0; i < size; ++i) {
    sum += sin(numbers[i] * 1e-9);
  }
  sink = sum;
}

static void print(unsigned size) {
  char text[32];
  for (unsigned i = 0; i < size / 8; ++i) {
    sink = snprintf(text, sizeof text, "%u", numbers[i]);
  }
}

static void allocate(unsigned size) {
  void* volatile blocks[most / 4];
  for (unsigned i = 0; i < size / 4; ++i) {
    blocks[i] = malloc(16 + (numbers[i] % 200));
  }
  for (unsigned i = 0; i < size / 4; ++i) {
    free(blocks[i]);
  }
}

static void count(unsigned size) {
  memset(scratch, 0, 256 * sizeof *scratch);
  for (unsigned i = 0; i < size; ++i) {
    ++scratch[numbers[i] >> 24U];
  }
}

static void divide(unsigned size) {
  for (unsigned i = 0; i < size / 8; ++i) {
    unsigned one = numbers[i];
    for (unsigned other = numbers[i + 1], rest = 0; other != 0; one = other, other = rest) {
      rest = one % other;
    }
    sink = one;
  }
}

static void scale(unsigned size) {
  for (unsigned i = 0; i < size; ++i) {
    scratch[i] += 3 * numbers[i];
  }
}

static void roots(unsigned size) {
  double sum = 0;
  for (unsigned i = 0; i < size; ++i) {
    sum += sqrt(numbers[i]);
  }
  sink = sum;
}

void varied_set_up(void) {
  numbers = malloc(most * sizeof *numbers);
  scratch = calloc(most, sizeof *scratch);
  unsigned state = 1;
  for (unsigned i = 0; i < most; ++i) {
    numbers[i] = state = (state * 1664525U) + 1013904223U;
  }
}

void varied_call(unsigned number) {
  static void (*const volatile pieces[kinds])(unsigned) = {sort,     hash,  chase,  waves, print,
                                                           allocate, count, divide, scale, roots};
  for (unsigned i = 0; i < repeats[number]; ++i) {
    pieces[number % kinds](number < kinds ? 512 : most);
  }
}
