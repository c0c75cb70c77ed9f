// What the tool would take from libfmt.so, of which conda-forge has no static build. With these in
// the program, the linker drops that library. fmt's header-only mode would compile them in every
// file.

#include <fmt/format-inl.h>

#include <locale>

template auto fmt::locale_ref::get<std::locale>() const -> std::locale;

namespace fmt::detail {

template auto decimal_point_impl<char>(locale_ref) -> char;
template auto thousands_sep_impl<char>(locale_ref) -> thousands_sep_result<char>;
template auto dragonbox::to_decimal<float>(float) noexcept -> dragonbox::decimal_fp<float>;
template auto dragonbox::to_decimal<double>(double) noexcept -> dragonbox::decimal_fp<double>;

}  // namespace fmt::detail
