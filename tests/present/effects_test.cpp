#include "present/scene.hpp"

#include <map>

namespace effects_test {

using namespace scene;

namespace {

using Lines = std::vector<std::string>;

/// A scene that writes down what it is told of one type of effect, as "started KEY@FRAME".
template <class T> struct Listening : Scene {
    using Scene::Scene;

    Lines hear() {
        static constexpr std::array phases{"started ", "confirmed ", "cancelled "};
        Lines lines;
        draw();
        presenter.each_effect<T>([&](const tw::Effect<T>& effect) {
            lines.push_back(phases.at(static_cast<std::size_t>(effect.phase)) + std::to_string(effect.key) +
                            "@" + std::to_string(effect.frame));
            all.push_back(effect);
        });
        return lines;
    }

    Lines hear_to(tw::Frame frame) {
        Lines lines;
        while (timeline.frame() < frame) {
            timeline.advance();
            for (std::string& line : hear()) lines.push_back(std::move(line));
        }
        return lines;
    }

    void sound(tw::Frame frame, std::uint8_t key) {
        REQUIRE_OK(timeline.set_input(frame, 0, Pad{.sound = key}));
    }

    std::vector<tw::Effect<T>> all;
};

/// A client, and the list of a server that emitted key 1 in these frames.
struct Client : Listening<Goal> {
    explicit Client(std::initializer_list<tw::Frame> goals) : Listening({.role = tw::Role::client}) {
        for (const tw::Frame frame : goals) {
            REQUIRE_OK(server.set_input(frame, 0, Pad{.push = 7, .sound = 1}));
            REQUIRE_OK(server.set_input(frame + 1, 0, Pad{}));
        }
    }

    Lines hear_server_to(tw::Frame frame) {
        std::vector<tw::EmittedEffect> list;
        while (server.frame() < frame) {
            server.advance();
            server.append_effects(server.frame(), list);
        }
        REQUIRE_OK(timeline.insert_effects(frame, list));
        REQUIRE_OK(timeline.insert_effects(frame, list)); // A repeat changes nothing.
        return hear();
    }

    tw::Timeline server{game()};
};

} // namespace

TEST_CASE("a replay keeps one effect and loses one and adds one") {
    constexpr std::uint8_t shot = 1;
    constexpr std::uint8_t pickup = 2;
    constexpr std::uint8_t hit = 3;
    Listening<Shot> s;
    s.sound(10, shot);
    s.tap(11, {.sound = pickup});
    CHECK(s.hear_to(14) == Lines{"started 1@10", "started 2@11"});

    REQUIRE_OK(s.timeline.set_input(9, 0, Pad{.push = 1}));
    s.sound(11, 0);
    s.tap(12, {.sound = hit});
    CHECK(s.hear_to(20) == Lines{"cancelled 2@11", "started 3@12"});
    CHECK(s.timeline.stats().resimulated_frames == 6);

    REQUIRE_OK(s.timeline.confirm(20));
    CHECK(s.hear() == Lines{"confirmed 1@10", "confirmed 3@12"});
    CHECK(s.hear_to(80).empty());
    CHECK(s.all.at(0).id == s.all.at(4).id);
    CHECK(s.all.at(0).value.x == 0);
    CHECK(s.all.at(4).value.x == 1);
}

TEST_CASE("an effect that a replay moves a little is still the same") {
    for (const tw::Frame moved_to : {6, 9, 12, 14}) {
        Listening<Shot> s;
        s.tap(10, {.sound = 1});
        CHECK(s.hear_to(11) == Lines{"started 1@10"});
        s.sound(10, 0);
        s.tap(moved_to, {.sound = 1});
        CHECK(s.hear_to(60) == Lines{"confirmed 1@" + std::to_string(moved_to)});
    }
}

TEST_CASE("an effect that moves beyond its slack is another") {
    Listening<Shot> s;
    s.tap(10, {.sound = 1});
    s.hear_to(11);
    s.sound(10, 0);
    s.tap(15, {.sound = 1});
    CHECK(s.hear_to(20) == Lines{"cancelled 1@10", "started 1@15"});
}

TEST_CASE("a burst under one key keeps its count when a replay shifts it") {
    Listening<Shot> s;
    for (const tw::Frame frame : {10, 13, 16}) s.tap(frame, {.sound = 1});
    CHECK(s.hear_to(20).size() == 3);
    for (const tw::Frame frame : {10, 13, 16}) s.sound(frame, 0);
    for (const tw::Frame frame : {12, 15, 18}) s.sound(frame, 1);
    s.sound(19, 0);
    CHECK(s.hear_to(60) == Lines{"confirmed 1@12", "confirmed 1@15", "confirmed 1@18"});
}

TEST_CASE("an effect that comes and goes between two draws is never heard of") {
    Listening<Shot> s;
    s.tap(1, {.sound = 1});
    s.timeline.advance();
    s.sound(1, 0);
    CHECK(s.hear_to(60).empty());
}

TEST_CASE("no effect is lost when more than a window passes between two draws") {
    Listening<Shot> s({.window = 2});
    s.tap(3, {.sound = 1});
    while (s.timeline.frame() < 40) s.timeline.advance();
    CHECK(s.hear() == Lines{"started 1@3", "confirmed 1@3"});
}

TEST_CASE("an effect can wait for confirmation") {
    Listening<Horn> s;
    s.tap(10, {.sound = 1});
    s.tap(12, {.sound = 2});
    CHECK(s.hear_to(15).empty());
    s.sound(12, 0);
    CHECK(s.hear_to(20).empty());
    REQUIRE_OK(s.timeline.confirm(15));
    CHECK(s.hear() == Lines{"started 1@10", "confirmed 1@10"});
}

TEST_CASE("a goal that only the server saw is heard late") {
    Client s({20});
    CHECK(s.hear_to(26).empty());
    CHECK(s.hear_server_to(20) == Lines{"started 1@20", "confirmed 1@20"});
    CHECK(s.all.at(0).value.x == 7);
    CHECK(s.hear_to(80).empty());
}

TEST_CASE("a goal that only the client saw is cancelled by the list and by nothing else") {
    Client s({});
    s.tap(20, {.sound = 1});
    CHECK(s.hear_to(26) == Lines{"started 1@20"});
    REQUIRE_OK(s.timeline.confirm(26));
    CHECK(s.hear_to(70).empty());
    CHECK(s.hear_server_to(23).empty());
    CHECK(s.hear_server_to(24) == Lines{"cancelled 1@20"});
}

TEST_CASE("a goal that both saw is heard once whichever was first") {
    for (const tw::Frame predicted : {17, 20, 23}) {
        for (const tw::Frame list_comes_at : {21, 28}) {
            Client s({20});
            s.tap(predicted, {.sound = 1});
            s.hear_to(list_comes_at);
            s.hear_server_to(20);
            REQUIRE_OK(s.timeline.request_rollback(10));
            s.hear_to(80);
            s.hear_server_to(70);
            REQUIRE(s.all.size() == 2);
            CHECK(s.all[1].phase == tw::EffectPhase::confirmed);
            CHECK(s.all[1].frame == 20);
        }
    }
}

TEST_CASE("an authority confirms its own replicated effects") {
    Listening<Goal> s;
    s.tap(3, {.sound = 1});
    s.hear_to(3);
    REQUIRE_OK(s.timeline.confirm(3));
    CHECK(s.hear() == Lines{"confirmed 1@3"});
}

TEST_CASE("frames that run again after a reset do not repeat their effects") {
    Listening<Shot> s;
    s.tap(12, {.sound = 1});
    s.hear_to(15);
    s.timeline.reset(s.timeline.snapshot(5).value());
    s.tap(12, {.sound = 1});
    CHECK(s.hear_to(60) == Lines{"confirmed 1@12"});
}

TEST_CASE("a new match cancels the effects that the last one left open") {
    Listening<Shot> s;
    s.tap(3, {.sound = 1});
    s.hear_to(5);
    s.timeline = tw::Timeline(game());
    CHECK(s.hear() == Lines{"cancelled 1@3"});
}

TEST_CASE("under random late inputs each effect starts once and the confirmed are the true ones") {
    for (std::uint64_t seed = 1; seed <= 20; ++seed) {
        tw::Random random(seed);
        Listening<Shot> s;
        std::map<tw::Frame, int> truth;
        for (tw::Frame frame = 1; frame <= 200; ++frame) {
            s.sound(frame, 0);
            const tw::Frame changed = std::max<tw::Frame>(1, frame - random.between(0, 12));
            truth[changed] = random.between(0, 2);
            s.sound(changed, static_cast<std::uint8_t>(truth[changed]));
            s.timeline.advance();
            if (random.chance(0.7F)) s.hear();
        }
        s.sound(201, 0);
        s.hear_to(250);

        std::map<std::uint64_t, int> times_told;
        std::map<tw::Frame, int> confirmed;
        for (const tw::Effect<Shot>& effect : s.all) {
            REQUIRE(++times_told[effect.id] == (effect.phase == tw::EffectPhase::started ? 1 : 2));
            if (effect.phase == tw::EffectPhase::confirmed)
                confirmed[effect.frame] += static_cast<int>(effect.key);
        }
        std::erase_if(truth, [](const auto& entry) { return entry.second == 0; });
        CHECK(truth.size() > 50);
        CHECK(confirmed == truth);
        CHECK(s.all.size() == 2 * times_told.size());
    }
}

} // namespace effects_test
