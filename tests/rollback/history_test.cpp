#include "support/check.hpp"

#include <timewarp/timewarp.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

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

/// It is not trivially copyable, so a replay saves it when it is written, where a Count is saved ahead.
struct NamedCount : Count {
    std::string name{};
};

template <class C> using Counts = std::array<C, rows>;

struct Height {
    float metres = 0;
    template <class Archive> void serialize(Archive& archive) {
        archive(tw::quantised(metres, {.min = 0, .max = 100, .step = 0.25}));
    }
};

int row_of(tw::Frame frame) {
    return static_cast<int>(frame * 7 % rows);
}

/// Starting over forgets all differences, so that a replay can stop early.
template <class C> void work_on_all(std::span<C> counts, std::uint8_t work) {
    for (Count& count : counts) count.value = work == start_over ? 0 : count.value * 3 + 1;
}

/// One column, large enough to log rows, whose kind of journal in each frame is chosen by the input.
template <class C> tw::Game make_game() {
    tw::Game game({.max_players = 1});
    game.input<Order>();
    game.component<C>("Count");
    game.setup([](tw::World& world) {
        for (int row = 0; row < rows; ++row) world.spawn_as(tw::Entity::from_id(row), C{});
    });
    game.system("work", [](tw::World& world, const tw::Step& step) {
        const std::uint8_t work = step.input<Order>(0).work;
        if (work == one_row) ++world.modify<C>(tw::Entity::from_id(row_of(step.frame()))).value;
        if (work >= all_rows) work_on_all(world.column<C>(), work);
    });
    return game;
}

/// Keeps every state whole, and makes them all again after a change.
template <class C> struct Model {
    void run(tw::Frame first, tw::Frame last) {
        states.resize(static_cast<std::size_t>(last) + 1);
        for (tw::Frame frame = first; frame <= last; ++frame) {
            Counts<C>& counts = states[frame] = states[frame - 1];
            const std::uint8_t work = orders.at(frame).work;
            if (work == one_row) ++counts[row_of(frame)].value;
            if (work >= all_rows) work_on_all<C>(counts, work);
            if (facts.contains(frame)) counts[0] = facts.at(frame);
        }
    }

    std::map<tw::Frame, Order> orders;
    std::map<tw::Frame, C> facts; ///< Of the first row.
    std::vector<Counts<C>> states{1};
};

/// Its small column is saved whole in every frame. An order sets how many rows it has.
template <class C> tw::Game make_crowd_game(tw::Frame max_view_lag, const tw::Frame& failing) {
    tw::Game game({.max_players = 1, .max_view_lag = max_view_lag});
    game.input<Order>();
    game.component<C>("Count");
    game.system("work", [&failing, max_view_lag](tw::World& world, const tw::Step& step) {
        const int crowd = step.input<Order>(0).work;
        for (int row = 0; row < 4; ++row) {
            const tw::Entity entity = tw::Entity::from_id(row);
            if (row < crowd && !world.alive(entity)) world.spawn_as(entity, C{});
            if (row >= crowd && world.alive(entity)) world.despawn(entity);
        }
        const auto seen = max_view_lag != 0 ? step.as_seen_by<C>(0, tw::Entity::from_id(0)) : std::nullopt;
        for (Count& count : world.column<C>())
            count.value = step.frame() % 9 == 0 ? 0 : count.value * 3 + crowd + (seen ? seen->from.value : 0);
        if (step.frame() == failing) throw std::runtime_error("a system failed");
    });
    return game;
}

template <class C> bool holds(const tw::Timeline& timeline, tw::Frame frame, const Counts<C>& counts) {
    const tw::Snapshot snapshot = timeline.snapshot(frame).value();
    return std::ranges::equal(snapshot.entities(), counts, {},
                              [&](tw::Entity entity) { return *snapshot.find<C>(entity); });
}

} // namespace

TEST_CASE_TEMPLATE("a past state is right whatever journals lie after it and whichever was looked at before",
                   C, Count, NamedCount) {
    for (const Work usual : {one_row, all_rows}) {
        CAPTURE(usual);
        tw::Timeline timeline(make_game<C>(), {.window = window});
        Model<C> model;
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
                model.facts[frame].value = static_cast<std::uint32_t>(next);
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

TEST_CASE_TEMPLATE("a streak's replay may look at the past and gain and lose rows and throw", C, Count,
                   NamedCount) {
    constexpr tw::Frame frames = 600;
    for (const tw::Frame max_view_lag : {0, 2}) {
        CAPTURE(max_view_lag);
        tw::Frame failing = 0;
        const tw::Game game = make_crowd_game<C>(max_view_lag, failing);
        tw::Timeline timeline(game, {.window = window});
        tw::Timeline straight(game, {.window = 1});
        std::vector<Order> orders(frames + 1);
        tw::Random random(1);
        int failures = 0;
        for (tw::Frame next = 1; next <= frames; ++next) {
            const tw::Frame changed = random.between(timeline.clock().oldest + 1, next);
            orders[changed].work = static_cast<std::uint8_t>(random.below(5));
            for (const tw::Frame frame : {changed, next})
                REQUIRE_OK(timeline.set_input(frame, 0, orders[frame]));
            failing = random.chance(0.3) ? random.between(changed, next) : 0;
            try {
                timeline.advance();
            } catch (const std::runtime_error&) {
                ++failures;
                const tw::Frame whole = timeline.frame();
                REQUIRE(whole == failing - 1);
                REQUIRE(std::ssize(timeline.world().column<C>()) == (whole == 0 ? 0 : orders[whole].work));
            }
            failing = 0;
            while (timeline.frame() < next) timeline.advance();

            const tw::Frame oldest = timeline.clock().oldest;
            if (oldest == 0) continue;
            REQUIRE_OK(straight.set_input(oldest, 0, orders[oldest]));
            straight.advance();
            REQUIRE(timeline.checksum(oldest).value() == straight.checksum(oldest).value());
        }
        CHECK(failures > 100);
        CHECK((timeline.stats().spared_frames > 0) == (max_view_lag == 0));
    }
}

TEST_CASE("a replay rounds a column that it saved ahead and leaves one that it no longer writes") {
    tw::Game game({.max_players = 1});
    game.input<Order>();
    game.resource<Height>("Height");
    game.system("rise", [](tw::World& world, const tw::Step& step) {
        const std::uint8_t work = step.input<Order>(0).work;
        if (work != nothing) world.modify_resource<Height>().metres += 0.3F * static_cast<float>(work);
    });
    tw::Timeline timeline(game);
    for (tw::Frame frame = 1; frame <= 4; ++frame) {
        REQUIRE_OK(timeline.set_input(frame, 0, Order{1}));
        timeline.advance();
    }
    REQUIRE(timeline.world().resource<Height>().metres == 1);

    REQUIRE_OK(timeline.set_input(1, 0, Order{2}));
    REQUIRE_OK(timeline.set_input(3, 0, Order{nothing}));
    timeline.reconcile();
    std::vector<float> heights;
    for (tw::Frame frame = 0; frame <= 4; ++frame)
        heights.push_back(timeline.snapshot(frame).value().find_resource<Height>()->metres);
    CHECK(heights == std::vector{0.0F, 0.5F, 0.75F, 0.75F, 1.0F});
}

} // namespace history_test
