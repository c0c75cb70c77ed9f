#include "workloads/rlhf/token_file.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <bit>
#include <type_traits>
#include <utility>

#include "lib/error/error.hpp"

namespace rlbench::rlhf {
namespace {

struct Header {
  std::array<char, 8> magic = {'R', 'L', 'B', 'T', 'O', 'K', 'E', 'N'};
  std::uint64_t version = format_version;
};

/// Last but for the checksum, because a writer knows it last.
struct Footer {
  Metadata metadata;
  std::uint64_t rows = 0;
  std::uint64_t tokens = 0;  // An even number, so that the entries are aligned.
};

static_assert(std::endian::native == std::endian::little);
static_assert(sizeof(Header) == 16 && sizeof(Entry) == 16 && sizeof(Footer) == 88);
static_assert(std::has_unique_object_representations_v<Footer>);

constexpr std::size_t fixed_size = sizeof(Header) + sizeof(Footer) + sizeof(Digest);

// Enough to make the cost of a system call vanish.
constexpr std::size_t write_size = 64UZ * 1024;

template <typename Value>
std::span<const std::byte> bytes_of(const Value& value) {
  return std::as_bytes(std::span(&value, 1));
}

template <typename Value>
Value read_at(std::string_view bytes, std::size_t offset) {
  std::array<char, sizeof(Value)> raw{};
  bytes.copy(raw.data(), raw.size(), offset);
  return std::bit_cast<Value>(raw);
}

}  // namespace

TokenWriter::TokenWriter(const files::Descriptor& file, std::filesystem::path name)
    : file_(&file), name_(std::move(name)) {
  append(bytes_of(Header()));
}

void TokenWriter::add_prompt(std::span<const Token> tokens, std::size_t prompt_tokens) {
  entries_.push_back({.start = tokens_,
                      .first = static_cast<std::uint32_t>(tokens.size()),
                      .second = static_cast<std::uint32_t>(prompt_tokens)});
  append(std::as_bytes(tokens));
  tokens_ += tokens.size();
}

void TokenWriter::add_pair(std::span<const Token> chosen, std::span<const Token> rejected) {
  add_prompt(chosen, rejected.size());
  append(std::as_bytes(rejected));
  tokens_ += rejected.size();
}

void TokenWriter::finish(const Metadata& metadata) {
  if (tokens_ % 2 != 0) {
    append(bytes_of(Token{0}));
    ++tokens_;
  }
  append(std::as_bytes(std::span(entries_)));
  append(bytes_of(Footer{.metadata = metadata, .rows = entries_.size(), .tokens = tokens_}));
  flush();
  append(bytes_of(checksum_.digest()));
  flush();
}

void TokenWriter::append(std::span<const std::byte> bytes) {
  pending_ += std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (pending_.size() >= write_size) {
    flush();
  }
}

void TokenWriter::flush() {
  checksum_.add(pending_);
  for (std::string_view rest = pending_; !rest.empty();) {
    if (const ssize_t count = ::write(file_->get(), rest.data(), rest.size()); count >= 0) {
      rest.remove_prefix(static_cast<std::size_t>(count));
    } else if (const int cause = errno; cause != EINTR) {
      throw os_error(fmt::format("write '{}'", name_.string()), cause);
    }
  }
  pending_.clear();
}

TokenFile::TokenFile(const files::Descriptor& file, const std::filesystem::path& name) {
  const auto unreadable = [&name] {
    const int cause = errno;
    return os_error(fmt::format("read '{}'", name.string()), cause);
  };
  const auto refusal = [&name](std::string_view cause) {
    return Error(fmt::format("'{}' is {}", name.string(), cause),
                 "build it again from its JSON Lines file");
  };
  struct stat status{};
  if (::fstat(file.get(), &status) != 0) {
    throw unreadable();
  }
  const auto size = static_cast<std::size_t>(status.st_size);
  if (!S_ISREG(status.st_mode) || size < sizeof(Header)) {
    throw refusal("not a token cache");
  }
  void* const address = ::mmap(nullptr, size, PROT_READ, MAP_SHARED, file.get(), 0);
  if (address == MAP_FAILED) {
    throw unreadable();
  }
  mapping_ = std::shared_ptr<void>(address, [size](void* start) { ::munmap(start, size); });

  const std::string_view bytes(static_cast<const char*>(address), size);
  const auto header = read_at<Header>(bytes, 0);
  if (header.magic != Header().magic) {
    throw refusal("not a token cache");
  }
  if (header.version > format_version) {
    throw Error(fmt::format("'{}' has format {}, and this release reads up to {}", name.string(),
                            header.version, format_version),
                "update rlbench, or build it again from its JSON Lines file");
  }
  if (size < fixed_size ||
      digest_of(bytes.substr(0, size - sizeof(Digest))) !=
          read_at<Digest>(bytes, size - sizeof(Digest)) ||
      !lay_out(bytes)) {
    throw refusal("damaged or incomplete");
  }
}

// A right checksum rules out accidents, but not a file that another program wrote wrongly.
bool TokenFile::lay_out(std::string_view bytes) {
  const auto footer = read_at<Footer>(bytes, bytes.size() - sizeof(Digest) - sizeof(Footer));
  metadata_ = footer.metadata;
  const std::size_t room = bytes.size() - fixed_size;
  if (footer.rows > room || footer.tokens > room || footer.tokens % 2 != 0 ||
      (footer.rows * sizeof(Entry)) + (footer.tokens * sizeof(Token)) != room ||
      metadata_.kind > Kind::pairwise || metadata_.length < 1 || metadata_.length > max_length) {
    return false;
  }
  const char* const body = bytes.data() + sizeof(Header);
  tokens_ = {reinterpret_cast<const Token*>(body), footer.tokens};
  entries_ = {reinterpret_cast<const Entry*>(body + tokens_.size_bytes()), footer.rows};
  return std::ranges::all_of(entries_, [this](const Entry& entry) {
    const std::uint64_t stored =
        std::uint64_t{entry.first} + (metadata_.kind == Kind::pairwise ? entry.second : 0);
    return std::cmp_less_equal(std::max(entry.first, entry.second), metadata_.length) &&
           entry.start <= tokens_.size() && stored <= tokens_.size() - entry.start;
  });
}

}  // namespace rlbench::rlhf
