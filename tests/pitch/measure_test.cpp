#include "pitch/control/bot.hpp"
#include "pitch/measure/smoothing_meter.hpp"
#include "pitch/run/virtual_match.hpp"
#include "process.hpp"
#include "support/check.hpp"

namespace pitch::test::measure_test {
namespace {

using namespace std::chrono_literals;

template <class MakeController> SmoothingReport measure(const MakeController& controller_for) {
    SmoothingReport report;
    VirtualMatch match({.settings = {.rules = {.players = 3}}, .compare = false});
    for (std::uint64_t seed = 1; seed <= 3; ++seed) {
        match.add_client({.controller = controller_for(seed),
                          .link = {.round_trip = 100ms, .jitter = 10ms, .loss_percent = 5},
                          .after_update = measure_smoothing(match.server(), report)});
    }
    match.run_for(12s);
    CHECK(report.on.samples() > 3 * 2 * 10 * 144);
    return report;
}

} // namespace

TEST_CASE("the 99th percentile of jumps is found to within half a percent") {
    DrawingQuality quality;
    CHECK(quality.jump_p99() == 0);
    for (int i = 1; i <= 1000; ++i) quality.add_jump(i);
    CHECK(quality.jump_p99() == doctest::Approx(990).epsilon(0.005));
}

TEST_CASE("smoothing cuts the jumps of three bots to a third and adds at most half to their error") {
    const SmoothingReport report = measure(make_bot);
    CHECK(report.off.jump_p99() > 0.05);
    CHECK(report.on.jump_p99() <= report.off.jump_p99() / 3);
    CHECK(report.on.mean_error() <= report.off.mean_error() * 1.5);
}

TEST_CASE("players who are predicted rightly show no jump and no error") {
    const SmoothingReport report = measure([](std::uint64_t) {
        return [](const tw::Timeline&, tw::Player, tw::Frame) { return Pad{.y = 10}; };
    });
    CHECK(report.off.jump_p99() < 1e-4);
    CHECK(report.on.jump_p99() < 1e-4);
    CHECK(report.on.mean_error() < 1e-4);
}

TEST_CASE("the predictors command draws a curve for each predictor") {
    const Scratch files;
    Process run({"predictors", "--clients", "2", "--seconds", "3", "--tick-rate", "30", "--svg",
                 files / "curves.svg"});
    REQUIRE(run.status() == 0);
    const std::string svg = read_file(files / "curves.svg");
    for (const char* name : {"repeat", "fade", "neutral"}) {
        CHECK(svg.find(name) != std::string::npos);
        CHECK(run.out().find(name) != std::string::npos);
    }
    CHECK(svg.ends_with("</svg>\n"));

    Process unwritable({"predictors", "--svg", files / "missing/curves.svg"});
    CHECK(unwritable.status() == 2);
}

} // namespace pitch::test::measure_test
