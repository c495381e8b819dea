#include "support/allocations.hpp"
#include "support/check.hpp"

#include <timewarp/timewarp.hpp>

#include <string>
#include <vector>

namespace out_of_memory_test {

namespace tw = timewarp;

namespace {

struct Speech {
    std::string text;
    template <class A> void serialize(A& a) { a(text); }
};

/// All that the systems have been given, frame by frame.
struct Minutes {
    std::string text;
    template <class A> void serialize(A& a) { a(text); }
};

template <int kind> struct Count {
    int value = 0;
    template <class A> void serialize(A& a) { a(value); }
};

constexpr tw::Frame present = 4;
constexpr tw::Frame last = 8;

/// A timeline at `present`, whose player has said something short in frames 1, 3 and 7.
tw::Timeline make_timeline() {
    tw::Game game({.max_players = 1});
    game.input<Speech>();
    game.join_data<Speech>();
    game.command<Speech>("Speech");
    game.resource<Minutes>("Minutes");
    game.system("take minutes", [](tw::World& world, const tw::Step& step) {
        std::string& text = world.modify_resource<Minutes>().text;
        text.append("|").append(step.input<Speech>(0).text);
        if (step.joined(0)) text.append("+").append(step.join_data<Speech>(0).text);
        step.each_command<Speech>([&](const Speech& command) { text.append("!").append(command.text); });
    });
    tw::Timeline timeline(game);
    for (const tw::Frame frame : {1, 3, 7})
        REQUIRE_OK(timeline.set_input(frame, 0, Speech{std::to_string(frame)}));
    while (timeline.frame() < present) timeline.advance();
    return timeline;
}

std::string minutes_at_end(tw::Timeline timeline) {
    while (timeline.frame() < last) timeline.advance();
    return timeline.world().resource<Minutes>().text;
}

using Births = Count<0>;
constexpr tw::Entity elder = tw::Entity::from_id(1);

/// It writes two columns whole in every frame, so a replay saves them ahead, and a third by rows. Each birth
/// that the input asks for brings an owned entity with a string, and a quarter of the young die in each
/// frame.
tw::Game make_busy_game() {
    tw::Game game({.max_players = 1});
    game.input<Births>();
    game.component<Count<1>>("First");
    game.component<Count<2>>("Second");
    game.component<Speech>("Speech");
    game.setup([](tw::World& world) { world.spawn_as(elder, Count<1>{}, Count<2>{}); });
    game.system("age", [](tw::World& world, const tw::Step&) {
        for (Count<1>& first : world.column<Count<1>>()) first.value += 1;
        for (Count<2>& second : world.column<Count<2>>()) second.value += 2;
        const auto speakers = world.entities<Speech>();
        if (!speakers.empty()) world.modify<Speech>(speakers.front()).text += '!';
    });
    game.system("breed", [](tw::World& world, const tw::Step& step) {
        for (int i = 0; i < step.input<Births>(0).value; ++i) {
            const tw::Entity child = world.spawn_by(elder, Count<1>{i}, Count<2>{i});
            world.set_owner(world.spawn(Speech{std::string(20, 'x')}), child);
        }
    });
    game.system("die", [](tw::World& world, const tw::Step&) {
        world.each<const Count<1>>([&](tw::Entity entity, const Count<1>& age) {
            if (entity != elder && age.value % 4 == 3) world.despawn(entity);
        });
    });
    return game;
}

/// Has each allocation of `give(timeline, frame, speech)` fail in turn, for frames past and to come, with an
/// input and without. It must then be as if the call had not been made, and a second try must work.
template <class Give> void check_all_or_nothing(const Give& give) {
    const Speech speech{std::string(300, 'x')};
    const std::string untouched = minutes_at_end(make_timeline());
    for (const tw::Frame frame : {2, 3, 6, 7}) {
        CAPTURE(frame);
        tw::Timeline lucky = make_timeline();
        const bool missing = lucky.input_missing(frame, 0);
        const std::uint64_t needed =
            support::allocations_in([&] { std::ignore = give(lucky, frame, speech); });
        const std::string given = minutes_at_end(std::move(lucky));
        REQUIRE(needed > 0);
        REQUIRE(given != untouched);

        for (std::uint64_t granted = 0; granted < needed; ++granted) {
            CAPTURE(granted);
            for (const bool again : {false, true}) {
                tw::Timeline timeline = make_timeline();
                REQUIRE(support::runs_out_of_memory(granted,
                                                    [&] { std::ignore = give(timeline, frame, speech); }));
                CHECK(timeline.input_missing(frame, 0) == missing);
                if (again) REQUIRE_OK(give(timeline, frame, speech));
                CHECK(minutes_at_end(std::move(timeline)) == (again ? given : untouched));
            }
        }
    }
}

} // namespace

TEST_CASE("an input for which memory runs out changes nothing and can be given again" *
          doctest::skip(!support::can_deny_memory())) {
    check_all_or_nothing([](tw::Timeline& timeline, tw::Frame frame, const Speech& speech) {
        return timeline.set_input(frame, 0, speech);
    });
}

TEST_CASE("a join for which memory runs out changes nothing and can be given again" *
          doctest::skip(!support::can_deny_memory())) {
    check_all_or_nothing([](tw::Timeline& timeline, tw::Frame frame, const Speech& speech) {
        return timeline.join(frame, 0, speech);
    });
}

TEST_CASE("a command for which memory runs out changes nothing and can be given again" *
          doctest::skip(!support::can_deny_memory())) {
    check_all_or_nothing([](tw::Timeline& timeline, tw::Frame frame, const Speech& speech) {
        return timeline.command(frame, speech);
    });
}

TEST_CASE("an input that is taken back after memory ran out in its replay leaves no trace" *
          doctest::skip(!support::can_deny_memory())) {
    const std::string untouched = minutes_at_end(make_timeline());
    bool ran_out = true;
    for (std::uint64_t granted = 0; ran_out; ++granted) {
        CAPTURE(granted);
        tw::Timeline timeline = make_timeline();
        REQUIRE_OK(timeline.set_input(1, 0, Speech{std::string(300, 'x')}));
        ran_out = support::runs_out_of_memory(granted, [&] { timeline.reconcile(); });
        REQUIRE_OK(timeline.set_input(1, 0, Speech{"1"}));
        CHECK(minutes_at_end(std::move(timeline)) == untouched);
    }
}

TEST_CASE("a replay of a busy world is taken up again wherever memory runs out" *
          doctest::skip(!support::can_deny_memory())) {
    const tw::Game game = make_busy_game();
    const auto checksums = [](tw::Timeline& timeline) {
        while (timeline.frame() < last) timeline.advance();
        std::vector<std::uint64_t> sums;
        for (tw::Frame frame = 0; frame <= last; ++frame) sums.push_back(timeline.checksum(frame).value());
        return sums;
    };
    const auto tell = [](tw::Timeline& timeline) {
        REQUIRE_OK(timeline.set_input(1, 0, Births{40}));
        REQUIRE_OK(timeline.insert_at(2, elder, Count<2>{7}));
    };
    tw::Timeline straight(game, {.window = last});
    tell(straight);
    const std::vector<std::uint64_t> expected = checksums(straight);

    std::uint64_t granted = 0;
    for (bool ran_out = true; ran_out; ++granted) {
        CAPTURE(granted);
        tw::Timeline timeline(game, {.window = last});
        while (timeline.frame() < present) timeline.advance();
        tell(timeline);
        ran_out = support::runs_out_of_memory(granted, [&] { timeline.advance(); });
        REQUIRE(checksums(timeline) == expected);
    }
    CHECK(granted > 100);
}

TEST_CASE("a long input is still repeated after it has left the window if memory ran out on the way" *
          doctest::skip(!support::can_deny_memory())) {
    const Speech speech{std::string(300, 'x')};
    tw::Game game({.max_players = 1});
    game.input<Speech>();
    bool ran_out = true;
    for (std::uint64_t granted = 0; ran_out; ++granted) {
        tw::Timeline timeline(game, {.window = 1});
        REQUIRE_OK(timeline.set_input(1, 0, speech));
        const auto run = [&] {
            while (timeline.frame() < last) timeline.advance();
        };
        ran_out = support::runs_out_of_memory(granted, run);
        run();
        CHECK(timeline.inputs(last)->players[0].value == tw::encode(speech));
    }
}

} // namespace out_of_memory_test
