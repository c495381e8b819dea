#include "support/allocations.hpp"
#include "support/check.hpp"

#include <timewarp/timewarp.hpp>

#include <cmath>
#include <map>
#include <string>
#include <vector>

namespace inputs_test {

namespace tw = timewarp;

namespace {

struct Pad {
    float x = 0;
    bool jump = false;
    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(x), CEREAL_NVP(jump)); }
};

struct Name {
    std::string text;
    template <class Archive> void serialize(Archive& archive) { archive(text); }
};

/// A timeline that remembers what its systems saw of player 0 in the latest run of each frame.
struct Watched {
    struct Sight {
        float x;
        bool predicted;
        bool guessed;
        std::string words;
    };

    explicit Watched(tw::InputOptions<Pad> options = {})
        : timeline(game(std::move(options)), {.window = 10}) {}

    tw::Game game(tw::InputOptions<Pad> options) {
        tw::Game rules;
        rules.input<Pad>(std::move(options));
        rules.join_data<Name>();
        rules.command<Name>("Say");
        rules.watch("look", [this](const tw::World&, const tw::WatchStep& step) {
            std::string words = step.joined(0) ? step.join_data<Name>(0).text + " joins " : "";
            if (step.left(0)) words += "leaves ";
            step.each_command<Name>([&](const Name& said) { words += said.text; });
            seen[step.frame()] = {step.input<Pad>(0).x, step.predicted(0), step.guessed(0), words};
        });
        return rules;
    }

    void run_to(tw::Frame frame) {
        while (timeline.frame() < frame) timeline.advance();
    }

    [[nodiscard]] std::vector<float> sticks() const {
        std::vector<float> xs;
        xs.reserve(seen.size());
        for (const auto& [frame, sight] : seen) xs.push_back(sight.x);
        return xs;
    }

    std::map<tw::Frame, Sight> seen;
    tw::Timeline timeline;
};

const tw::InputOptions<Pad> fading{.predict =
                                       tw::fade_to_neutral({.hold_frames = 1, .fade_frames = 4}, &Pad::x)};

} // namespace

TEST_CASE("a missing input repeats the latest before it and is the default with none or after a leave") {
    Watched run;
    REQUIRE_OK(run.timeline.set_input(2, 0, Pad{5}));
    REQUIRE_OK(run.timeline.set_input(4, 0, Pad{7}));
    REQUIRE_OK(run.timeline.leave(6, 0));
    run.run_to(7);
    CHECK(run.sticks() == std::vector<float>{0, 5, 5, 7, 7, 0, 0});
    CHECK_FALSE(run.seen[2].predicted);
    CHECK(run.seen[3].predicted);
    CHECK(run.seen[6].words == "leaves ");
}

TEST_CASE("an input is still repeated after it has left the window") {
    Watched run;
    REQUIRE_OK(run.timeline.set_input(1, 0, Pad{5}));
    run.run_to(100);
    CHECK(run.seen[100].x == 5);
}

TEST_CASE("a prediction has the last input and its age however late inputs come and however long the gaps") {
    Watched watched(
        {.predict = [](const Pad& last, tw::Frame age) { return Pad{last.x + static_cast<float>(age)}; }});
    tw::Random random(5);
    std::map<tw::Frame, float, std::greater<>> given;
    for (tw::Frame now = 10; now < 2000; ++now) {
        watched.run_to(now);
        if (random.chance(0.1)) {
            const tw::Frame frame = now - 9 + random.below(12);
            given[frame] = 1000.0F * static_cast<float>(random.below(3));
            REQUIRE_OK(watched.timeline.set_input(frame, 0, Pad{given[frame]}));
        }
        watched.timeline.reconcile();
        for (tw::Frame frame = now - 9; frame <= now; ++frame) {
            const auto last = given.lower_bound(frame);
            const float expected =
                last != given.end() ? last->second + static_cast<float>(frame - last->first) : 0;
            REQUIRE(watched.seen[frame].x == expected);
        }
    }
}

TEST_CASE("a predictor may be a plain function or a std::function and repeats the input if that is empty") {
    using Function = Pad(const Pad&, tw::Frame);
    const auto sticks_with = [](const tw::Predictor<Pad>& predictor) {
        Watched run({.predict = predictor});
        REQUIRE_OK(run.timeline.set_input(1, 0, Pad{8}));
        run.run_to(3);
        return run.sticks();
    };
    Function* const slip = [](const Pad& last, tw::Frame age) {
        return Pad{last.x - static_cast<float>(age)};
    };
    Function* const none = nullptr;
    CHECK(sticks_with(slip) == std::vector<float>{8, 7, 6});
    CHECK(sticks_with(std::function(slip)) == std::vector<float>{8, 7, 6});
    CHECK(tw::Predictor<Pad>(slip)(Pad{8}, 3).x == 5);
    CHECK(sticks_with(nullptr) == std::vector<float>{8, 8, 8});
    CHECK(sticks_with(none) == std::vector<float>{8, 8, 8});
    CHECK(sticks_with(std::function(none)) == std::vector<float>{8, 8, 8});
}

TEST_CASE("fade to neutral holds and then glides to the default") {
    Watched run(fading);
    REQUIRE_OK(run.timeline.set_input(1, 0, Pad{8}));
    run.run_to(7);
    CHECK(run.sticks() == std::vector<float>{8, 8, 6, 4, 2, 0, 0});
}

TEST_CASE("an input that was predicted right causes no rollback") {
    Watched run;
    REQUIRE_OK(run.timeline.set_input(1, 0, Pad{5}));
    run.run_to(6);
    REQUIRE_OK(run.timeline.set_input(3, 0, Pad{5}));
    REQUIRE_OK(run.timeline.set_input(3, 1, Pad{}));
    run.run_to(7);
    CHECK(run.timeline.last_rollback() == nullptr);
    CHECK_FALSE(run.timeline.input_missing(3, 0));
    CHECK(run.timeline.input_missing(4, 0));
}

TEST_CASE("an input contradicts the first frame in which what systems see changes") {
    Watched run(fading);
    REQUIRE_OK(run.timeline.set_input(1, 0, Pad{8}));
    run.run_to(6);
    REQUIRE_OK(run.timeline.set_input(2, 0, Pad{8}));
    run.timeline.reconcile();
    CHECK(run.timeline.last_rollback()->cause.frame == 3);
    CHECK(run.timeline.last_rollback()->cause.player == 0);
    CHECK(run.sticks() == std::vector<float>{8, 8, 8, 6, 4, 2});
}

TEST_CASE("an input for the oldest state or an unknown player is refused") {
    Watched run;
    run.run_to(20);
    CHECK(run.timeline.set_input(10, 0, Pad{1}) == tw::Status::too_old);
    CHECK(run.timeline.set_input(11, 0, Pad{1}) == tw::Status::ok);
    CHECK(run.timeline.set_input(11, 2, Pad{1}) == tw::Status::no_such_player);
    CHECK(run.timeline.set_input(11, -1, Pad{1}) == tw::Status::no_such_player);
    CHECK_MISUSE(run.timeline.set_input(11, 0, Name{}), "Call game.input<Name>()");
}

TEST_CASE("late joins and commands reach the systems in their own frames") {
    Watched run;
    run.run_to(6);
    REQUIRE_OK(run.timeline.command(4, Name{"one "}));
    REQUIRE_OK(run.timeline.command(4, Name{"two"}));
    REQUIRE_OK(run.timeline.join(2, 0, Name{"Red"}));
    run.timeline.reconcile();
    CHECK(run.seen[2].words == "Red joins ");
    CHECK(run.seen[3].words.empty());
    CHECK(run.seen[4].words == "one two");
}

TEST_CASE("a frame takes 256 commands and no more") {
    Watched run;
    for (int i = 0; i < 256; ++i) REQUIRE_OK(run.timeline.command(1, Name{"x"}));
    tw::Status status{};
    CHECK(support::allocations_in([&] { status = run.timeline.command(1, Name{"x"}); }) == 0);
    CHECK(status == tw::Status::full);
    run.run_to(1);
    CHECK(run.seen[1].words.size() == 256);

    tw::FrameInputs inputs = *run.timeline.inputs(1);
    CHECK(run.timeline.set_frame_inputs(2, inputs) == tw::Status::ok);
    inputs.commands.push_back(inputs.commands[0]);
    CHECK(support::allocations_in([&] { status = run.timeline.set_frame_inputs(3, inputs); }) == 0);
    CHECK(status == tw::Status::malformed);
}

TEST_CASE("the authority's guesses show as guesses and predict alike on a timeline that is told them") {
    Watched server(fading);
    Watched client(fading);
    REQUIRE_OK(server.timeline.set_input(1, 0, Pad{8}));
    for (const tw::Frame frame : {1, 2, 3}) REQUIRE_OK(server.timeline.guess_input(frame, 0));
    server.run_to(5);
    CHECK_FALSE(server.seen[1].guessed);
    CHECK(server.seen[3].guessed);

    for (const tw::Frame frame : {1, 2, 3})
        REQUIRE_OK(client.timeline.set_frame_inputs(frame, *server.timeline.inputs(frame)));
    client.run_to(5);
    CHECK(client.seen[3].guessed);
    CHECK(client.sticks() == server.sticks());
    CHECK(*client.timeline.inputs(5) == *server.timeline.inputs(5));
}

TEST_CASE("a reset predicts from the inputs of its frame") {
    Watched server;
    Watched client;
    REQUIRE_OK(server.timeline.set_input(1, 0, Pad{3}));
    server.run_to(40);
    CHECK(client.timeline.reset(*server.timeline.snapshot(40), {}) == tw::Status::malformed);
    REQUIRE_OK(client.timeline.reset(*server.timeline.snapshot(40), *server.timeline.inputs(40)));
    client.run_to(42);
    CHECK(client.sticks() == std::vector<float>{3, 3});
}

TEST_CASE("inputs that no timeline of the game could have made are refused whole") {
    Watched run;
    const tw::FrameInputs good{{{.value = tw::encode(Pad{1})}, {}}};
    tw::FrameInputs bad = good;
    SUBCASE("too few players") {
        bad.players.pop_back();
    }
    SUBCASE("a value of another type") {
        bad.players[1].value = tw::encode(std::uint8_t{1});
    }
    SUBCASE("a number that is not finite") {
        bad.players[1].value = tw::encode(Pad{NAN});
    }
    SUBCASE("an unknown command") {
        bad.commands.push_back({1, tw::encode(Name{})});
    }
    CHECK(run.timeline.set_frame_inputs(1, bad) == tw::Status::malformed);
    CHECK(run.timeline.input_missing(1, 0));
    CHECK(run.timeline.set_frame_inputs(1, good) == tw::Status::ok);
}

TEST_CASE("a number that is not finite is refused from outside even if the program has given the same") {
    Watched run;
    REQUIRE_OK(run.timeline.set_input(1, 0, Pad{NAN}));
    CHECK(run.timeline.set_player_input(1, 0, {.value = tw::encode(Pad{NAN})}) == tw::Status::malformed);
}

TEST_CASE("a frame's inputs follow a join that is changed and then withdrawn") {
    Watched run;
    run.run_to(5);
    for (const tw::PlayerInput& input :
         {tw::PlayerInput{.value = tw::encode(Pad{}), .joined = true, .join_data = tw::encode(Name{"Ann"})},
          tw::PlayerInput{.value = tw::encode(Pad{}), .joined = true, .join_data = tw::encode(Name{"Bob"})},
          tw::PlayerInput{.value = tw::encode(Pad{})}}) {
        const std::string before = run.seen[3].words;
        REQUIRE_OK(run.timeline.set_player_input(3, 0, input));
        run.timeline.reconcile();
        CHECK(run.timeline.inputs(3)->players[0] == input);
        CHECK(run.seen[3].words != before);
    }
    CHECK(run.seen[3].words.empty());
}

TEST_CASE("which inputs were missing is still known of final frames until they leave the window") {
    Watched run;
    REQUIRE_OK(run.timeline.set_input(1, 0, Pad{5}));
    REQUIRE_OK(run.timeline.guess_input(2, 0));
    REQUIRE_OK(run.timeline.join(3, 0));
    run.run_to(4);
    REQUIRE_OK(run.timeline.confirm(4));
    CHECK_FALSE(run.timeline.input_missing(1, 0));
    CHECK_FALSE(run.timeline.input_missing(2, 0));
    CHECK(run.timeline.input_missing(3, 0));
    CHECK(run.timeline.input_missing(4, 0));

    REQUIRE_OK(run.timeline.set_input(13, 0, Pad{5}));
    run.run_to(13);
    CHECK(run.timeline.input_missing(1, 0));
}

} // namespace inputs_test
