#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>

#include "workloads/record/record.hpp"
#include "workloads/replay/incoming_frames.hpp"

namespace rlbench::replay {

/// A ring of slots for frames, with one tensor per field. It takes its fields from the first write.
class Storage {
 public:
  /// Makes storage in main memory.
  [[nodiscard]] static Storage tensors(std::int64_t capacity);

  /// Makes storage in files mapped from `folder`, which is made if need be. The files are scratch
  /// space: they have no names, and last only as long as the storage.
  [[nodiscard]] static Storage mapped(std::int64_t capacity, const std::filesystem::path& folder);

  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  Storage(Storage&&) = default;
  Storage& operator=(Storage&&) = default;
  ~Storage() = default;

  [[nodiscard]] std::int64_t capacity() const { return capacity_; }

  /// The number of filled slots, which are the lowest ones.
  [[nodiscard]] std::int64_t size() const;

  /// Counts the frames since the storage was last empty. The nth went to slot n modulo the
  /// capacity.
  [[nodiscard]] std::int64_t written() const { return written_; }

  [[nodiscard]] std::span<const Field> fields() const { return slots_.fields(); }

  /// Does all of `write` that can fail: allocates if the storage is empty, and otherwise throws
  /// unless the frames have its fields, in any order.
  void prepare(const IncomingFrames& incoming);

  void write(const IncomingFrames& incoming);

  /// Copies filled slots to a new record, which also has their "index" and the `extra` fields. The
  /// extra fields start uninitialised.
  [[nodiscard]] Record read(std::span<const std::int64_t> indices,
                            std::span<const Field> extra = {}) const;

  /// Drops the frames, but keeps the memory for frames of the same fields.
  void clear() { written_ = 0; }

 private:
  Storage(std::int64_t capacity, std::optional<std::filesystem::path> folder);

  std::int64_t capacity_;
  std::optional<std::filesystem::path> folder_;
  Record slots_;
  std::int64_t written_ = 0;
};

}  // namespace rlbench::replay
