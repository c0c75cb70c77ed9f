#include "workloads/replay/storage.hpp"

#include <fmt/ranges.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "workloads/replay/mapped_memory.hpp"

namespace rlbench::replay {
namespace {

std::string describe(const Field& field) {
  constexpr std::array names{"bool", "uint8", "int64", "float32", "float64"};
  return fmt::format("{} {}", names.at(std::to_underlying(field.dtype)), field.shape);
}

/// Says how the first field that differs does so.
std::optional<std::string> mismatch(std::span<const Field> stored, std::span<const Field> given) {
  for (const Field& field : given) {
    const auto found = std::ranges::find(stored, field.key, &Field::key);
    if (found == stored.end()) {
      return fmt::format("the frames have '{}', which the storage lacks", field.key);
    }
    if (*found != field) {
      return fmt::format("'{}' is {} in the frames but {} in the storage", field.key,
                         describe(field), describe(*found));
    }
  }
  for (const Field& field : stored) {
    if (!std::ranges::contains(given, field.key, &Field::key)) {
      return fmt::format("the frames lack '{}', which the storage has", field.key);
    }
  }
  return std::nullopt;
}

/// Inlined where `size` is a constant, each copy is one instruction rather than a call.
[[gnu::always_inline]] inline void copy_each(const std::byte* slots, std::size_t size,
                                             std::span<const std::int64_t> indices, std::byte* to) {
  for (const std::int64_t index : indices) {
    std::memcpy(to, slots + (static_cast<std::size_t>(index) * size), size);
    to += size;
  }
}

/// A large write goes past the caches. No sample is likely to find it there, and the processor then
/// need not read what it overwrites.
void write_bytes(std::span<const std::byte> from, std::byte* to) {
#ifdef __SSE2__
  constexpr std::size_t large = std::size_t{1} << 20U;
  if (from.size() >= large) {
    void* aligned = to;
    std::size_t left = from.size();
    auto* blocks = static_cast<__m128i*>(std::align(sizeof(__m128i), 0, aligned, left));
    std::memcpy(to, from.data(), from.size() - left);
    for (from = from.last(left); from.size() >= sizeof(__m128i);
         from = from.subspan(sizeof(__m128i))) {
      __m128i block{};
      std::memcpy(&block, from.data(), sizeof block);
      _mm_stream_si128(blocks++, block);
    }
    _mm_sfence();
    to = reinterpret_cast<std::byte*>(blocks);
  }
#endif
  std::ranges::copy(from, to);
}

void gather(const std::byte* slots, std::span<const std::int64_t> indices,
            std::span<std::byte> to) {
  switch (const std::size_t size = to.empty() ? 0 : to.size() / indices.size(); size) {
    case 0:
      break;
    case 1:
      copy_each(slots, 1, indices, to.data());
      break;
    case 4:
      copy_each(slots, 4, indices, to.data());
      break;
    case 8:
      copy_each(slots, 8, indices, to.data());
      break;
    default:
      copy_each(slots, size, indices, to.data());
  }
}

}  // namespace

Storage::Storage(std::int64_t capacity, std::optional<std::filesystem::path> folder)
    : capacity_(capacity), folder_(std::move(folder)) {
  if (capacity < 1) {
    throw Error(fmt::format("a replay buffer cannot have a capacity of {}", capacity),
                "give it at least one slot");
  }
}

Storage Storage::tensors(std::int64_t capacity) { return {capacity, std::nullopt}; }

Storage Storage::mapped(std::int64_t capacity, const std::filesystem::path& folder) {
  files::make_directories(folder);
  return {capacity, std::filesystem::absolute(folder)};
}

std::int64_t Storage::size() const { return std::min(written_, capacity_); }

void Storage::prepare(const IncomingFrames& incoming) {
  const auto given = incoming.record().fields();
  const auto difference = mismatch(fields(), given);
  if (!difference) {
    return;
  }
  if (written_ > 0) {
    throw Error(*difference, "write the same fields every time, or clear the buffer first");
  }
  if (incoming.record().contains("index")) {
    throw Error("cannot store a field called 'index', since samples name their slots in it",
                "rename it, or leave it out with Record::without");
  }
  slots_ = {};  // Frees the old room first.
  slots_ = Record({capacity_}, {given.begin(), given.end()},
                  [this](const Field& /*field*/, std::size_t size) {
                    const auto memory = folder_ ? std::make_shared<MappedMemory>(size, *folder_)
                                                : std::make_shared<MappedMemory>(size);
                    return std::shared_ptr<std::byte>(memory, memory->data());
                  });
}

void Storage::write(const IncomingFrames& incoming) {
  if (incoming.frames() == 0) {
    return;
  }
  prepare(incoming);
  const auto slots = static_cast<std::size_t>(capacity_);
  for (const Field& field : fields()) {
    const auto ring = slots_.bytes(field.key);
    const auto source = incoming.record().bytes(field.key);
    const std::size_t size = ring.size() / slots;
    std::size_t offset = static_cast<std::size_t>(written_) % slots * size;
    for (const Run& run : incoming.runs()) {
      for (auto rest = source.subspan(run.first * size, run.count * size); !rest.empty();) {
        const std::size_t part = std::min(rest.size(), ring.size() - offset);
        write_bytes(rest.first(part), &ring[offset]);
        rest = rest.subspan(part);
        offset = (offset + part) % ring.size();
      }
    }
  }
  written_ += incoming.frames();
}

Record Storage::read(std::span<const std::int64_t> indices, std::span<const Field> extra) const {
  for (const std::int64_t index : indices) {
    if (index < 0 || index >= size()) {
      throw Error(fmt::format("slot {} is not among the {} that are filled", index, size()),
                  "pass indices from 0 to below the size");
    }
  }
  std::vector<Field> all(fields().begin(), fields().end());
  all.push_back({.key = "index", .dtype = Dtype::int64});
  all.insert(all.end(), extra.begin(), extra.end());
  Record result({std::ssize(indices)}, std::move(all));
  std::ranges::copy(indices, result.values<std::int64_t>("index").begin());
  for (const Field& field : fields()) {
    gather(slots_.bytes(field.key).data(), indices, result.bytes(field.key));
  }
  return result;
}

}  // namespace rlbench::replay
