#include "support/allocations.hpp"
#include "support/check.hpp"

#include <timewarp/timewarp.hpp>

#include <string>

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
