#include "support/check.hpp"

#include <timewarp/game/game.hpp>
#include <timewarp/rollback/timeline.hpp>

#include <deque>

namespace limits_test {

namespace tw = timewarp;

TEST_CASE("a game and a timeline take their largest options and refuse one more") {
    const tw::Game largest(
        {.tick_rate = 10'000, .max_players = 1024, .revival_frames = 65'536, .max_view_lag = 255});
    tw::Timeline crowded(largest, {.window = 1});
    REQUIRE_OK(crowded.join(1, 1023));
    crowded.advance();
    CHECK(crowded.inputs(1)->players.back().joined);
    CHECK_MISUSE(tw::Game({.tick_rate = 10'001}), "tick_rate");
    CHECK_MISUSE(tw::Game({.max_players = 1025}), "max_players");
    CHECK_MISUSE(tw::Game({.revival_frames = 65'537}), "revival_frames");
    CHECK_MISUSE(tw::Game({.max_view_lag = 256}), "max_view_lag");

    const tw::Game game({.max_players = 1});
    tw::Timeline longest(game, {.window = 65'536, .horizon = 65'536});
    CHECK(longest.join(65'536, 0) == tw::Status::ok);
    CHECK(longest.join(65'537, 0) == tw::Status::too_far);
    CHECK_MISUSE(tw::Timeline(game, {.window = 65'537}), "window");

    constexpr tw::Frame end = tw::Frame{1} << 48;
    tw::Snapshot last = longest.blank_snapshot(end - 1);
    CHECK(last.decode(last.encode()) == tw::Status::ok);
    CHECK_MISUSE(longest.blank_snapshot(end), "2^48");
    tw::detail::data_of(last).frame = end;
    CHECK(last.decode(last.encode()) == tw::Status::malformed);
}

TEST_CASE("a grid reaches 2^40 steps from zero and 2^23 for a float") {
    using tw::detail::Scale;
    CHECK(Scale({.max = 0x1p40}).round(0x1p40 - 1) == 0x1p40 - 1);
    CHECK_MISUSE(Scale({.max = 0x1p40 + 1}), "2^40");
    CHECK_NOTHROW(Scale({.max = 0x1p23, .step = 1}).require_fit<float>());
    CHECK_MISUSE(Scale({.max = 0x1p23 + 1, .step = 1}).require_fit<float>(), "finer than a float");
}

TEST_CASE("a game may have 1024 components and resources with the library's seven") {
    tw::Game game;
    std::deque<std::string> names;
    const auto add_type = [&] {
        const std::string& name = names.emplace_back(std::to_string(names.size()));
        game.component(name, tw::TypeKey::named(name), {4, {{"value"}}});
    };
    while (names.size() < 1024 - 7) add_type();
    tw::Timeline timeline(game, {.window = 1});
    timeline.advance();
    CHECK(timeline.checksum(1).has_value());
    add_type();
    CHECK_MISUSE(tw::Timeline(game), "at most 1024");
}

// A game takes these only as C++ types, and thousands would take minutes to compile. So its own lists are
// filled up from the first.
TEST_CASE("a game may have 1024 types each of command and effect and message") {
    struct Signal {};
    tw::Game game;
    game.command<Signal>("Signal");
    game.effect<Signal>("Signal");
    game.message<Signal>("Signal");
    tw::detail::Rules rules = *tw::detail::rules_of(game);

    std::deque<std::string> names;
    const auto add_to = [&](tw::detail::NamedTypes& types) {
        const std::string& name = names.emplace_back(std::to_string(names.size()));
        types.add({name, {.key = tw::TypeKey::named(name)}});
    };
    for (tw::detail::NamedTypes* types : {&rules.commands, &rules.effects, &rules.messages}) {
        for (int more = 0; more < 1023; ++more) add_to(*types);
        CHECK(types->index_of(tw::type_key<Signal>) == 1023);
    }
    CHECK_MISUSE(add_to(rules.commands), "at most 1024 types of command");
    CHECK_MISUSE(add_to(rules.effects), "at most 1024 types of effect");
    CHECK_MISUSE(add_to(rules.messages), "at most 1024 types of message");
}

} // namespace limits_test
