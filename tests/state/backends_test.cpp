#include "state/hero_game.hpp"

#include <timewarp/codec/encode.hpp>

#include <cereal/archives/portable_binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/optional.hpp>

#include <sstream>

using namespace hero;

namespace {

enum class Signed : std::int16_t { low = -300, high = -290 };
enum Plain : std::uint8_t { plain_first, plain_far = 63, plain_too_far };
enum Unfixed { unfixed };

struct Wave {
    int number = 1;

    friend bool operator==(const Wave&, const Wave&) = default;
    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(number)); }
};

enum class Threat : std::uint8_t { mild, grave };

Threat threat_of(const Wave& wave, Mode mode) {
    return wave.number > 2 && mode == Mode::playing ? Threat::grave : Threat::mild;
}

template <class S> Run::Action change(tw::StateRequest<S> request, bool accepted = true) {
    return [=](tw::World& world) { CHECK(tw::change_state<S>(world, request) == accepted); };
}

} // namespace

template <> struct tw::EnumRange<Signed> {
    static constexpr Signed min = Signed::low, max = Signed::high;
};
template <> struct tw::StateBackend<Wave> : tw::RootState<Wave{}> {};
template <> struct tw::StateBackend<Threat> : tw::ComputedState<threat_of, Wave, Mode> {};

static_assert(tw::State<Mode> && tw::State<Gait> && tw::State<Threat> && tw::State<Wave>);
static_assert(!tw::State<int> && !tw::State<Plain>);
static_assert(std::is_same_v<decltype(tw::StateData<Mode>::current), Mode>);
static_assert(std::is_same_v<decltype(tw::StateData<Threat>::current), Threat>);
static_assert(std::is_same_v<decltype(tw::StateData<Gait>::current), std::optional<Gait>>);
static_assert(std::is_trivially_copyable_v<tw::StateData<Gait>> &&
              std::is_trivially_copyable_v<tw::StateData<Screen>> &&
              std::is_trivially_copyable_v<tw::StateData<Letter>>);

TEST_CASE("the record follows a root state from request to rest") {
    Run run;
    run.frame({}, set(Mode::playing));
    const auto mode = [&] { return tw::state_data<Mode>(run.world()); };
    CHECK(mode().current == Mode::title);
    CHECK(mode().entered == 1);
    CHECK(!mode().previous);
    CHECK(mode().pending);
    CHECK(mode().backend.next == Mode::playing);
    CHECK(!mode().updated);

    run.frame();
    CHECK(mode().current == Mode::playing);
    CHECK(mode().previous == Mode::title);
    CHECK(mode().entered == 3);
    CHECK(mode().updated);
    CHECK(!mode().pending);
    CHECK(!mode().reentered);

    run.frame();
    CHECK(!mode().updated);
    CHECK(mode().entered == 3);
}

TEST_CASE("of several values set before one pass the last wins") {
    Run run;
    CHECK(run.frame(set(Mode::playing, Mode::paused)) == "-title +paused");
}

TEST_CASE("a substate starts afresh and a retained one comes back as it was") {
    Run run;
    CHECK(!tw::current_state<Gait>(run.world()));
    run.frame(set(Mode::playing));
    run.frame(set(Gait::run, Weapon::bow));
    run.frame(set(Mode::paused));
    CHECK(!tw::current_state<Gait>(run.world()));
    CHECK(!tw::current_state<Weapon>(run.world()));

    run.frame(set(Mode::playing));
    CHECK(tw::current_state<Gait>(run.world()) == Gait::walk);
    CHECK(tw::current_state<Weapon>(run.world()) == Weapon::bow);
}

TEST_CASE("a request to an absent substate is dropped unless it is retained") {
    Run run;
    CHECK(run.frame(set(Gait::run, Weapon::bow)).empty());
    CHECK(!tw::state_data<Gait>(run.world()).reentered);
    CHECK(run.frame(set(Mode::playing)) == "-title +playing +walk +bow +quiet");
}

TEST_CASE("a substate that is set along with its parent starts in that value") {
    Run run;
    CHECK(run.frame(set(Gait::run, Mode::playing)) == "-title +playing +run +sword +loud");
}

TEST_CASE("a computed state follows all of its dependencies") {
    tw::StateMachines machines = all_states();
    machines.state<Threat>("Threat");
    machines.state<Wave>("Wave");
    Run run(machines);
    run.frame(set(Wave{3}));
    CHECK(tw::current_state<Threat>(run.world()) == Threat::mild);
    CHECK(tw::state_data<Threat>(run.world()).updated);
    CHECK(!tw::state_data<Threat>(run.world()).reentered);

    run.frame(set(Mode::playing));
    CHECK(tw::current_state<Threat>(run.world()) == Threat::grave);
    CHECK(tw::describe_states(run.world()).at(3) ==
          tw::StateDescription{"Wave", "{number: 3}", "{number: 1}", 2});
}

TEST_CASE("a stack pushes and pops and refuses to overflow or to empty") {
    Run run;
    CHECK(run.frame(change<Screen>(tw::Pop{}, false)).empty());
    CHECK(run.frame(change<Screen>(tw::Push{Screen::map})) == "-home +map");
    CHECK(run.frame(set(Screen::options)) == "-map +options");
    CHECK(run.frame(change<Screen>(tw::Push{Screen::keys})) == "-options +keys");
    CHECK(run.frame(change<Screen>(tw::Push{Screen::map}, false)).empty());
    CHECK(run.frame(change<Screen>(tw::Pop{})) == "-keys +options");
    CHECK(run.frame(change<Screen>(tw::Pop{})) == "-options +home");
    CHECK(tw::encode(tw::state_data<Screen>(run.world()).backend) == tw::encode(tw::StateBackend<Screen>{}));
}

TEST_CASE("a ring shifted forward four times and back three gives a b c d e d c b") {
    Run run;
    std::string seen(tw::value_name(tw::current_state<Letter>(run.world())));
    for (const int steps : {1, 1, 1, 1, -1, -1, -1}) {
        run.frame(change<Letter>(tw::Shift{steps}));
        seen.append(" ").append(tw::value_name(tw::current_state<Letter>(run.world())));
    }
    CHECK(seen == "a b c d e d c b");
}

TEST_CASE("a ring wraps both ways and adds up the shifts before one pass") {
    Run run;
    CHECK(run.frame(change<Letter>(tw::Shift{-1}), change<Letter>(tw::Shift{})) == "-a +e");
    CHECK(run.frame(change<Letter>(tw::Shift{11})) == "-e +b");
    CHECK(run.frame(change<Letter>(tw::Shift{INT32_MIN})) == "-b +d");
}

TEST_CASE("a record survives a stock Cereal archive and the library's encoding") {
    Run run;
    run.frame(change<Screen>(tw::Push{Screen::map}), change<Screen>(tw::Push{Screen::keys}));
    const tw::StateData<Screen>& saved = tw::state_data<Screen>(run.world());

    std::stringstream stream;
    cereal::PortableBinaryOutputArchive{stream}(saved);
    tw::StateData<Screen> loaded;
    cereal::PortableBinaryInputArchive{stream}(loaded);

    for (const auto& copy : {loaded, tw::decode<tw::StateData<Screen>>(tw::encode(saved).bytes()).value()}) {
        CHECK(copy.current == Screen::map);
        CHECK(copy.previous == Screen::home);
        CHECK(copy.entered == 2);
        CHECK(copy.pending);
        CHECK(copy.backend.update() == Screen::keys);
        CHECK(tw::encode(copy) == tw::encode(saved));
    }
}

TEST_CASE("values are named as they are spelt") {
    CHECK(tw::value_name(Mode::paused) == "paused");
    CHECK(tw::value_name(static_cast<Mode>(3)).empty());
    CHECK(tw::value_name(static_cast<Mode>(200)).empty());
    CHECK(tw::value_name(Signed::low) == "low");
    CHECK(tw::value_name(Signed::high) == "high");
    CHECK(tw::value_name(static_cast<Signed>(-295)).empty());
    CHECK(tw::value_name(plain_far) == "plain_far");
    CHECK(tw::value_name(plain_too_far).empty());
    CHECK(tw::value_name(unfixed).empty());
}

TEST_CASE("machines are described by name from roots to leaves") {
    Run run;
    run.frame(start_playing(ann));
    run.frame(set_on(ann, static_cast<Mode>(9)));
    const std::vector<tw::StateDescription> expected{{"Mode", "9", "playing", 3},
                                                     {"Gait", "", "walk", 3},
                                                     {"Weapon", "", "sword", 3},
                                                     {"Noise", "", "loud", 3}};
    CHECK(tw::describe_states(run.world(), ann) == expected);
    CHECK(tw::describe_states(run.world(), bob).empty());
    CHECK(tw::describe_states(run.world()).size() == 6);
    CHECK(tw::describe_states(tw::Timeline(tw::Game()).world()).empty());
}
