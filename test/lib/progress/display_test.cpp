#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <limits>
#include <string>

#include "lib/progress/display.hpp"

namespace rlbench::progress {
namespace {

using namespace std::chrono_literals;

struct FakeScreen {
  std::optional<int> width;
  std::string written;
  std::chrono::steady_clock::time_point now;

  std::unique_ptr<Progress> display() {
    return on_screen({.write = [this](std::string_view text) { written += text; },
                      .now = [this] { return now; },
                      .width = [this] { return width; }});
  }

  [[nodiscard]] std::string last_drawn() const {
    return written.substr(written.rfind("\x1b[K") + 3);
  }
};

}  // namespace

TEST_CASE("a log gets plain lines and a heartbeat every 15 seconds") {
  FakeScreen screen;
  const auto display = screen.display();
  display->begin("Building");
  for (int second = 1; second <= 40; ++second) {
    screen.now += 1s;
    display->update(second / 120.0, "a.cpp");
  }
  display->finish("built");
  CHECK(screen.written ==
        "Building...\n"
        "Building 12%  15s, about 1m45s left  a.cpp\n"
        "Building 25%  30s, about 1m30s left  a.cpp\n"
        "Building: built (40s)\n");
}

TEST_CASE("a terminal gets a bar and an estimate, cut to its present width") {
  FakeScreen screen{.width = 61};
  const auto display = screen.display();
  display->begin("Measuring");
  screen.now += 10s;
  display->update(0.5, "envs::a");
  CHECK(screen.last_drawn() == "Measuring [=====     ] 50%  10s, about 10s left  envs::a");
  screen.width = 14;
  screen.now += 1s;
  display->update(0.5, "envs::a");
  CHECK(screen.last_drawn() == "Measuring 50%");
  CHECK_FALSE(screen.written.contains('\n'));
}

TEST_CASE("a terminal is redrawn ten times a second at most") {
  FakeScreen screen{.width = 80};
  const auto display = screen.display();
  display->begin("Measuring");
  for (int i = 0; i < 1000; ++i) {
    screen.now += 1ms;
    display->update(i / 1000.0, "");
  }
  CHECK(std::ranges::count(screen.written, '\r') == 11);
}

TEST_CASE("a note stays above the line, which the destructor clears") {
  FakeScreen screen{.width = 80};
  auto display = screen.display();
  display->begin("A");
  display->note("hello");
  display.reset();
  CHECK(screen.written == "\r\x1b[KA  0s\r\x1b[Khello\n\r\x1b[KA  0s\r\x1b[K");
}

TEST_CASE("an unknown share gives no estimate") {
  FakeScreen screen{.width = 80};
  const auto display = screen.display();
  display->begin("A");
  screen.now += 2h;
  display->update(std::numeric_limits<double>::quiet_NaN(), "x\ny");
  CHECK(screen.last_drawn() == "A  2h00m  x\\ny");
}

TEST_CASE("progress cannot carry a workflow command") {
  FakeScreen screen;
  const auto display = screen.display();
  display->begin(":");
  display->finish("x\n::error::y");
  CHECK(screen.written == ":...\n\\:: x\n\\::error::y\n");
}

TEST_CASE("a stage that says nothing still gets a heartbeat, and only while it lasts") {
  FakeScreen screen;
  const auto display = screen.display();
  display->begin("Listing");
  for (int second = 1; second <= 60; ++second) {
    screen.now += 1s;
    if (second == 20) {
      display->finish("done");
    }
    display->refresh();
  }
  CHECK(screen.written == "Listing...\nListing  15s\nListing: done (20s)\n");
}

}  // namespace rlbench::progress
