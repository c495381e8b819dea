#include "support/check.hpp"

#include <timewarp/timewarp.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <vector>

/// One column, large enough to log rows, whose kind of journal in each frame is chosen by the input.
namespace history_test {

namespace tw = timewarp;

namespace {

constexpr int rows = 600;
constexpr tw::Frame window = 12;

enum Work : std::uint8_t { nothing, one_row, all_rows, start_over };

struct Order {
    std::uint8_t work = all_rows;
    template <class Archive> void serialize(Archive& archive) { archive(work); }
};

struct Count {
    std::uint32_t value = 0;
    template <class Archive> void serialize(Archive& archive) { archive(value); }
    friend bool operator==(const Count&, const Count&) = default;
};

using Counts = std::array<Count, rows>;

int row_of(tw::Frame frame) {
    return static_cast<int>(frame * 7 % rows);
}

/// Starting over forgets all differences, so that a replay can stop early.
void work_on_all(std::span<Count> counts, std::uint8_t work) {
    for (Count& count : counts) count.value = work == start_over ? 0 : count.value * 3 + 1;
}

tw::Game make_game() {
    tw::Game game({.max_players = 1});
    game.input<Order>();
    game.component<Count>("Count");
    game.setup([](tw::World& world) {
        for (int row = 0; row < rows; ++row) world.spawn_as(tw::Entity::from_id(row), Count{});
    });
    game.system("work", [](tw::World& world, const tw::Step& step) {
        const std::uint8_t work = step.input<Order>(0).work;
        if (work == one_row) ++world.modify<Count>(tw::Entity::from_id(row_of(step.frame()))).value;
        if (work >= all_rows) work_on_all(world.column<Count>(), work);
    });
    return game;
}

/// Keeps every state whole, and makes them all again after a change.
struct Model {
    void run(tw::Frame first, tw::Frame last) {
        states.resize(static_cast<std::size_t>(last) + 1);
        for (tw::Frame frame = first; frame <= last; ++frame) {
            Counts& counts = states[frame] = states[frame - 1];
            const std::uint8_t work = orders.at(frame).work;
            if (work == one_row) ++counts[row_of(frame)].value;
            if (work >= all_rows) work_on_all(counts, work);
            if (facts.contains(frame)) counts[0] = facts.at(frame);
        }
    }

    std::map<tw::Frame, Order> orders;
    std::map<tw::Frame, Count> facts; ///< Of the first row.
    std::vector<Counts> states{1};
};

bool holds(const tw::Timeline& timeline, tw::Frame frame, const Counts& counts) {
    const tw::Snapshot snapshot = timeline.snapshot(frame).value();
    return std::ranges::equal(snapshot.entities(), counts, {},
                              [&](tw::Entity entity) { return *snapshot.find<Count>(entity); });
}

} // namespace

TEST_CASE("a past state is right whatever journals lie after it and whichever was looked at before") {
    for (const Work usual : {one_row, all_rows}) {
        CAPTURE(usual);
        tw::Timeline timeline(make_game(), {.window = window});
        Model model;
        tw::Random random(usual);
        const auto give_order = [&](tw::Frame frame, double unusual) {
            const auto work =
                static_cast<std::uint8_t>(random.chance(unusual) ? random.below(4) : int{usual});
            REQUIRE_OK(timeline.set_input(frame, 0, model.orders[frame] = {work}));
        };
        for (tw::Frame next = 1; next <= 2000; ++next) {
            const auto any_held = [&] { return random.between(timeline.clock().oldest + 1, next); };
            give_order(next, 0.1);
            if (random.chance(0.5)) give_order(any_held(), 0.4);
            if (random.chance(0.1)) {
                const tw::Frame frame = any_held();
                model.facts[frame] = {static_cast<std::uint32_t>(next)};
                REQUIRE_OK(timeline.insert_at(frame, tw::Entity::from_id(0), model.facts[frame]));
            }
            if (random.chance(0.3)) REQUIRE_OK(timeline.request_rollback(any_held() - 1));
            model.run(timeline.clock().oldest + 1, next);
            timeline.advance();

            const tw::Frame frame = any_held();
            REQUIRE_MESSAGE(holds(timeline, frame, model.states[frame]), "frame ", frame, " at ", next);
        }
        CHECK(timeline.stats().spared_frames > 0);
    }
}

} // namespace history_test
