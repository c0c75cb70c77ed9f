/* The work that the calibration measures. knobs.h, written for each revision, plants the change.
 *
 * A round is CHUNKS chunks of equal cost, so a planted loss is known without measuring it. A chunk
 * mixes floating point, unpredictable branches and cache misses, which neighbours disturb. */

#define _GNU_SOURCE
#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "knobs.h"

enum { BODIES = 12, KEYS = 48, TABLE = 1 << 16, LOOKUPS = 256, MEGABYTE = 1 << 20 };

struct World {
  _Alignas(128) uint64_t random; /* So that two threads share no cache line. */
  double position[BODIES][3];
  uint32_t table[TABLE];
  double sum;
  long chunks;
};

static struct World worlds[2];
static long rounds_done;
static void* volatile kept;

static uint32_t draw(struct World* world) {
  world->random = (world->random * 6364136223846793005ULL) + 1442695040888963407ULL;
  return (uint32_t)(world->random >> 33U);
}

static double attract(struct World* world) {
  double energy = 0;
  for (int i = 0; i < BODIES; ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      world->position[i][axis] = draw(world) * 1e-9;
    }
    for (int j = 0; j < i; ++j) {
      double square = 0.01;
      for (int axis = 0; axis < 3; ++axis) {
        const double gap = world->position[i][axis] - world->position[j][axis];
        square += gap * gap;
      }
      energy += 1 / sqrt(square);
    }
  }
  return energy;
}

static uint32_t middle_key(struct World* world) {
  uint32_t keys[KEYS];
  for (int i = 0; i < KEYS; ++i) {
    const uint32_t key = draw(world);
    int place = i;
    for (; place > 0 && keys[place - 1] > key; --place) {
      keys[place] = keys[place - 1];
    }
    keys[place] = key;
  }
  return keys[KEYS / 2];
}

static void* run_chunks(void* argument) {
  struct World* world = argument;
  for (long chunk = 0; chunk < world->chunks; ++chunk) {
    uint32_t slot = middle_key(world);
    for (int i = 0; i < LOOKUPS; ++i) {
      slot = world->table[slot % TABLE] += draw(world);
    }
    world->sum += attract(world) + slot;
  }
  return NULL;
}

static void hold_memory(size_t bytes) {
  if (bytes > 0) {
    kept = malloc(bytes);
    if (kept == NULL) {
      abort();
    }
    memset(kept, 1, bytes);
  }
}

/* The other benchmarks of a whole suite, which no revision changes. */
int neighbour_count(void) { return NEIGHBOURS; }

void neighbour_set_up(uint64_t seed) { worlds[0].random = seed; }

double neighbour_round(void) {
  worlds[0].chunks = NEIGHBOUR_CHUNKS;
  run_chunks(&worlds[0]);
  return worlds[0].sum;
}

void work_set_up(uint64_t seed) {
  worlds[0].random = seed;
  worlds[1].random = ~seed;
  hold_memory((size_t)HELD_MB * MEGABYTE);
}

double work_round(void) {
  if (CRASHES) {
    abort();
  }
  const long chunks = CHUNKS + (++rounds_done % STALL_PERIOD == 0 ? STALL_CHUNKS : 0);
  worlds[0].chunks = chunks;
  worlds[1].chunks = SECOND_WORLD ? chunks : 0;
  pthread_t other = 0;
  if (THREADED && pthread_create(&other, NULL, run_chunks, &worlds[1]) != 0) {
    abort();
  }
  run_chunks(&worlds[0]);
  if (THREADED) {
    pthread_join(other, NULL);
  } else {
    run_chunks(&worlds[1]);
  }
  if (SLEEP_MS > 0) {
    const struct timespec pause = {.tv_nsec = SLEEP_MS * 1000000L};
    nanosleep(&pause, NULL);
  }
  hold_memory((size_t)LEAKED_MB * MEGABYTE);
  return worlds[0].sum + worlds[1].sum;
}
