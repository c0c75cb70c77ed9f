#include "workloads/transfer/device_record.hpp"

#include <ATen/core/Tensor.h>

// LibTorch's logging has a macro of this name.
#undef CHECK

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstdint>
#include <numeric>
#include <vector>

#include "workloads/trajectories/layout.hpp"

namespace rlbench::transfer {
namespace {

using Catch::Matchers::ContainsSubstring;
using Indices = std::vector<std::int64_t>;

Record counting(std::int64_t frames, std::uint8_t first) {
  Record record({frames}, {{.key = "odd", .dtype = Dtype::uint8, .shape = {3}},
                           {.key = "wide", .dtype = Dtype::float64, .shape = {2, 2}}});
  std::ranges::iota(record.values<std::uint8_t>("odd"), first);
  std::ranges::iota(record.values<double>("wide"), first);
  return record;
}

bool same(const Record& left, const Record& right) {
  return left.shape() == right.shape() && std::ranges::equal(left.fields(), right.fields()) &&
         std::ranges::all_of(left.fields(), [&](const Field& field) {
           return std::ranges::equal(left.bytes(field.key), right.bytes(field.key));
         });
}

TEST_CASE("a record comes back from the device as it was uploaded, whatever came before") {
  DeviceRecord device;
  for (const Record& record : {counting(5, 1), counting(300, 2), counting(0, 3), Record(),
                               counting(7, 4).without("odd")}) {
    device.upload(record);
    CHECK(same(device.download(), record));
  }
}

TEST_CASE("an upload does not disturb the kernels that still wait to read the one before") {
  DeviceRecord source;
  DeviceRecord chosen;
  const kernels::Buffer<std::int64_t> indices(Indices{0, 1, 2});
  source.upload(counting(5, 1));
  chosen.gather(source, indices.span());
  source.upload(counting(5, 100));
  CHECK(same(chosen.download(), counting(3, 1)));
}

TEST_CASE("records are padded and unpadded on the device as on the CPU") {
  const Record cat = counting(9, 1);
  const Indices offsets{0, 2, 3, 9};
  const kernels::Episodes episodes(offsets);
  DeviceRecord first;
  DeviceRecord second;
  first.upload(cat);
  second.pad(first, episodes);
  CHECK(same(second.download(), trajectories::pad(cat, offsets)));
  first.upload(counting(2, 50));
  CHECK_THROWS_WITH(second.pad(first, episodes), ContainsSubstring("call for 9 frames"));
  CHECK_THROWS_WITH(second.unpad(second, episodes), ContainsSubstring("from itself"));
  first.unpad(second, episodes);
  CHECK(same(first.download(), cat));
}

TEST_CASE("a field is a CUDA tensor, which keeps its values when the record is filled again") {
  DeviceRecord device;
  device.upload(counting(3, 1));
  const at::Tensor tensor = device.tensor("wide");
  CHECK(tensor.device() == c10::Device(c10::kCUDA, 0));
  CHECK(tensor.sizes().vec() == Indices{3, 2, 2});
  CHECK_THROWS_WITH(device.values<float>("wide"), ContainsSubstring("holds Double"));
  CHECK_THROWS_WITH(device.bytes("wid"), ContainsSubstring("no 'wid'"));
  device.upload(counting(3, 100));
  const kernels::Span<const double> held(static_cast<const double*>(tensor.const_data_ptr()), 12);
  CHECK(kernels::download(held).back() == 12);
  CHECK(kernels::download(device.values<double>("wide")).back() == 111);
}

}  // namespace
}  // namespace rlbench::transfer
