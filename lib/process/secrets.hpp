#pragma once

// Which variables are secret, and how to keep them from children and from what children print.

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/process/command.hpp"

namespace rlbench::process {

/// `environment` less the variables that look like credentials, other than those in `passed`.
[[nodiscard]] Environment without_secrets(Environment environment,
                                          std::span<const std::string> passed = {});

/// `environment` with the credentials of conda, pip and uv. What is installed can run code, so it
/// gets no others.
[[nodiscard]] Environment with_installer_secrets(Environment environment);

/// A sentence that names the user's variables which that withholds; empty if there are none.
[[nodiscard]] std::string withheld_note(std::span<const std::string> passed);

/// Replaces secrets in text with ***.
class Masker {
 public:
  /// It knows the values of the secret variables of `environment`, and the passwords in its URLs,
  /// both as they are and percent-decoded.
  explicit Masker(const Environment& environment = current_environment());

  /// `text` without those, and without the credentials of any URL.
  [[nodiscard]] std::string operator()(std::string_view text) const;

 private:
  std::vector<std::string> secrets_;
};

/// Masks text that arrives in pieces, which may end within a secret.
class MaskedStream {
 public:
  explicit MaskedStream(Masker mask = Masker()) : mask_(std::move(mask)) {}

  /// The masked text that is complete with this piece. The start of a line is held back.
  [[nodiscard]] std::string add(std::string_view piece);
  /// What was still held back.
  [[nodiscard]] std::string finish();

 private:
  Masker mask_;
  std::string held_;
};

}  // namespace rlbench::process
