// The examples of docs/state-machines.md.

#include "support/check.hpp"

#include <timewarp/rollback/timeline.hpp>

// [declare]
#include <timewarp/state/state_machines.hpp>
namespace tw = timewarp;

enum class Match : std::uint8_t { warm_up, play, over };
enum class Pace : std::uint8_t { jog, sprint };

template <> struct tw::StateBackend<Match> : tw::RootState<Match::warm_up> {};
template <> struct tw::StateBackend<Pace> : tw::Substate<Match::play, Pace::jog> {};
// [/declare]

// [retained]
enum class Formation : std::uint8_t { balanced, attack };
template <> struct tw::StateBackend<Formation> : tw::RetainedSubstate<Match::play, Formation::balanced> {};
// [/retained]

// [computed]
enum class Music : std::uint8_t { calm, tense };

Music music_for(Match match, std::optional<Formation> formation) {
    return match == Match::over || formation == Formation::attack ? Music::tense : Music::calm;
}
template <> struct tw::StateBackend<Music> : tw::ComputedState<music_for, Match, Formation> {};
// [/computed]

// [stack]
enum class Referee : std::uint8_t { watching, free_kick, review };
template <> struct tw::StateBackend<Referee> : tw::StateStack<Referee::watching, 4> {};
// [/stack]

// [ring]
enum class Serve : std::uint8_t { north, east, south, west };
template <>
struct tw::StateBackend<Serve> : tw::StateRing<Serve::north, Serve::east, Serve::south, Serve::west> {};
// [/ring]

// [custom]
enum class Booking : std::uint8_t { yellow, red };
struct Foul {};

template <> struct tw::StateBackend<Booking> {
    using Value = std::optional<Booking>;
    using Dependencies = tw::DependsOn<Match>;
    using Request = Foul;

    std::uint8_t fouls = 0;

    bool request(Foul) {
        if (fouls >= 2) return false;
        ++fouls;
        return true;
    }
    Value update(Match match) {
        if (match == Match::warm_up) fouls = 0;
        if (fouls == 0) return std::nullopt;
        return fouls == 1 ? Booking::yellow : Booking::red;
    }
    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(fouls)); }
};
// [/custom]

// [tree]
enum class Duty : std::uint8_t { patrol, fight };
enum class Post : std::uint8_t { gate, tower };
enum class Attack : std::uint8_t { approach, strike, recover };

template <> struct tw::StateBackend<Duty> : tw::RootState<Duty::patrol> {};
template <>
struct tw::StateBackend<Post>
    : tw::Within<Duty::patrol, tw::StateRing<Post::gate, Post::tower>, tw::WhileAbsent::retain> {};
template <>
struct tw::StateBackend<Attack>
    : tw::Within<Duty::fight, tw::StateRing<Attack::approach, Attack::strike, Attack::recover>> {};

struct SeesEnemy {};

/// A leaf that takes `frames` frames, after which its sequence moves on.
template <class Sequence> auto leaf(Sequence task, tw::Frame frames) {
    return [=](tw::World& world, const tw::Step& step) {
        tw::each_in_state(world, task, [&](tw::Entity guard) {
            const tw::Frame spent = tw::state_data<Sequence>(world, guard).age(step.frame());
            if (spent >= frames) tw::change_state<Sequence>(world, guard, tw::Shift{});
        });
    };
}

void select_duty(tw::World& world, const tw::Step&) {
    world.each<const tw::StateData<Duty>>([&](tw::Entity guard, const tw::StateData<Duty>& duty) {
        const Duty wanted = world.has<SeesEnemy>(guard) ? Duty::fight : Duty::patrol;
        if (duty.current != wanted) tw::set_state(world, guard, wanted);
    });
}

void add_guards(tw::Game& game) {
    game.component<SeesEnemy>("SeesEnemy");
    game.system("select duty", select_duty);
    game.system("watch the gate", leaf(Post::gate, 2));
    game.system("watch the tower", leaf(Post::tower, 2));
    game.system("approach", leaf(Attack::approach, 2));
    game.system("strike", leaf(Attack::strike, 1));
    game.system("recover", leaf(Attack::recover, 1));

    tw::StateMachines machines;
    machines.state<Duty>("Duty", {.machines = tw::Machines::per_entity});
    machines.state<Post>("Post", {.machines = tw::Machines::per_entity});
    machines.state<Attack>("Attack", {.machines = tw::Machines::per_entity});
    machines.install(game);

    game.setup([](tw::World& world) {
        tw::add_machine<Duty, Post, Attack>(world, world.spawn_as(tw::Entity::from_id(1)));
    });
}
// [/tree]

namespace {

struct Whistle {};
struct Banner {};

constexpr tw::Entity first = tw::Entity::from_id(1);

tw::Game first_game() {
    tw::Game game;
    game.effect<Whistle>("Whistle");
    game.component<Banner>("Banner");

    // [register]
    tw::StateMachines machines;
    machines.state<Match>("Match");
    machines.state<Pace>("Pace", {.machines = tw::Machines::per_entity});

    machines.on_enter(Match::over, [](tw::World& world, const tw::Step& step, const tw::Transition<Match>&) {
        step.emit(0, Whistle{});
        world.spawn(Banner{}, tw::ScopedTo{Match::over});
    });

    game.system("full time",
                [](tw::World& world, const tw::Step& step) {
                    if (tw::state_data<Match>(world).age(step.frame()) >= 90)
                        tw::set_state(world, Match::over);
                },
                {.when = tw::in_state(Match::play)});

    machines.install(game); // The pass runs here, after "full time".
    game.setup(
        [](tw::World& world) { tw::add_machine<Pace>(world, world.spawn_as(tw::Entity::from_id(1))); });
    // [/register]
    return game;
}

/// A game of the guide's global states, with one system before the pass.
tw::Timeline play_with(std::function<void(tw::World&, const tw::Step&)> system) {
    tw::Game game;
    game.setup([](tw::World& world) { tw::set_state(world, Match::play); });
    game.system("script", std::move(system));
    tw::StateMachines machines;
    machines.state<Match>("Match");
    machines.state<Formation>("Formation");
    machines.state<Music>("Music");
    machines.state<Referee>("Referee");
    machines.state<Serve>("Serve");
    machines.state<Booking>("Booking");
    machines.install(game);
    return tw::Timeline(game);
}

} // namespace

TEST_CASE("the guide's match is started by a command and ends by itself") {
    tw::Timeline timeline(first_game());
    // [command]
    const tw::Status status = timeline.command(timeline.frame() + 1, tw::StateCommand<Match>{Match::play});
    timeline.advance();

    const Match match = tw::current_state<Match>(timeline.world());
    const std::optional<Pace> pace = tw::current_state<Pace>(timeline.world(), tw::Entity::from_id(1));
    // [/command]
    REQUIRE_OK(status);
    CHECK(match == Match::play);
    CHECK(pace == Pace::jog);

    while (timeline.frame() < 91) timeline.advance();
    CHECK(tw::current_state<Match>(timeline.world()) == Match::over);
    CHECK(!tw::current_state<Pace>(timeline.world(), first));
    CHECK(timeline.world().entities<Banner>().size() == 1);
}

TEST_CASE("the guide's back ends do as it says") {
    tw::Timeline timeline = play_with([](tw::World& world, const tw::Step&) {
        // [requests]
        tw::set_state(world, Formation::attack);
        tw::change_state<Referee>(world, tw::Push{Referee::free_kick});
        tw::change_state<Referee>(world, tw::Push{Referee::review});
        tw::change_state<Referee>(world, tw::Pop{});   // back to free_kick
        tw::change_state<Serve>(world, tw::Shift{-1}); // from north to west
        // [/requests]
        tw::change_state<Booking>(world, Foul{});
    });
    timeline.advance();
    const tw::World& world = timeline.world();
    CHECK(tw::current_state<Music>(world) == Music::tense);
    CHECK(tw::current_state<Referee>(world) == Referee::free_kick);
    CHECK(tw::current_state<Serve>(world) == Serve::west);
    CHECK(tw::current_state<Booking>(world) == Booking::yellow);
    timeline.advance();
    CHECK(tw::current_state<Booking>(world) == Booking::red);
}

TEST_CASE("the guide's guard breaks off its patrol to fight and then resumes it") {
    tw::Game game;
    add_guards(game);
    tw::Timeline timeline(game);
    const auto tasks = [&](int frames) {
        std::string text;
        for (int i = 0; i < frames; ++i) {
            timeline.advance();
            const std::optional<Post> post = tw::current_state<Post>(timeline.world(), first);
            const std::optional<Attack> attack = tw::current_state<Attack>(timeline.world(), first);
            text.append(post ? tw::value_name(*post) : tw::value_name(attack.value())).append(" ");
        }
        return text;
    };
    CHECK(tasks(3) == "gate gate tower ");
    timeline.edit().set(first, SeesEnemy{});
    CHECK(tasks(7) == "approach approach strike recover approach approach strike ");
    timeline.edit().remove<SeesEnemy>(first);
    CHECK(tasks(3) == "tower tower gate ");
    timeline.edit().set(first, SeesEnemy{});
    CHECK(tasks(1) == "approach ");
}
