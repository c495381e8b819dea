#include "support/check.hpp"

#include <timewarp/math/random.hpp>
#include <timewarp/rollback/timeline.hpp>
#include <timewarp/state/state_machines.hpp>

#include <algorithm>
#include <map>

namespace tw = timewarp;

namespace {

// Hierarchies are types, so a random one is made by running alike states with random wiring: each Node may
// depend on every earlier one, and its back end holds which of them it heeds, and how.
constexpr int node_count = 5;
constexpr std::uint32_t value_count = 3;
constexpr std::uint64_t entity_count = 3;
constexpr tw::Frame frame_count = 80;
constexpr tw::Frame most_delay = 12;

template <int n> struct Node {
    std::uint8_t value = 0;

    friend bool operator==(const Node&, const Node&) = default;
    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(value)); }
};

enum class Kind : std::uint8_t { root, substate, retained, computed };

struct Wiring {
    Kind kind = Kind::root;
    std::uint8_t heeded = 0; ///< A bit for each earlier Node.
    std::uint8_t next = 0;

    std::optional<std::uint8_t> value(std::initializer_list<int> above) {
        int sum = 0;
        int bit = 1;
        for (const int one : above) sum += (heeded & std::exchange(bit, bit * 2)) != 0 ? one : 0;
        if (kind == Kind::root) return next;
        if (sum % 4 != 3) return kind == Kind::computed ? static_cast<std::uint8_t>(sum % value_count) : next;
        if (kind == Kind::substate) next = 0;
        return std::nullopt;
    }

    template <class Archive> void serialize(Archive& archive) { archive(kind, heeded, next); }
};

template <int n, class = std::make_integer_sequence<int, n>> struct Wired;

template <int n, int... earlier> struct Wired<n, std::integer_sequence<int, earlier...>> : Wiring {
    using Value = std::optional<Node<n>>;
    using Dependencies = tw::DependsOn<Node<earlier>...>;
    using Request = Wiring;

    /// A request that heeds nothing keeps the wiring.
    bool request(const Wiring& asked) {
        if (asked.heeded != 0) static_cast<Wiring&>(*this) = asked;
        next = asked.next;
        return true;
    }

    Value update(const std::optional<Node<earlier>>&... above) {
        const std::optional<std::uint8_t> result = value({(above ? int{above->value} : 3)...});
        return result ? Value(Node<n>{*result}) : std::nullopt;
    }
};

} // namespace

template <int n> struct tw::StateBackend<Node<n>> : Wired<n> {};

namespace {

template <class F> void each_node(F f) {
    [&]<int... n>(std::integer_sequence<int, n...>) {
        (f(Node<n>{}, n), ...);
    }(std::make_integer_sequence<int, node_count>());
}

/// A command that adds and removes things, before the first pass or after the last.
struct Upheaval {
    enum class Kind : std::uint8_t { populate, despawn, remove, scope };

    Kind kind = Kind::populate;
    tw::Entity machine;
    int node = 0;
    bool late = false;

    template <class Archive> void serialize(Archive& archive) { archive(kind, machine, node, late); }
};

void obey(tw::World& world, const Upheaval& order) {
    const tw::Entity machine = order.machine;
    if (order.kind == Upheaval::Kind::despawn) world.despawn(machine);
    if (order.kind == Upheaval::Kind::populate && machine && !world.alive(machine)) world.spawn_as(machine);
    each_node([&]<class S>(S, int n) {
        const tw::StateData<S>* data = tw::find_state<S>(world, machine);
        if (order.kind == Upheaval::Kind::populate && data == nullptr) tw::add_machine<S>(world, machine);
        if (n != order.node || data == nullptr) return;
        if (order.kind == Upheaval::Kind::remove) tw::remove_machine<S>(world, machine);
        if (order.kind == Upheaval::Kind::scope)
            world.spawn(tw::ScopedTo{data->current.value_or(S{}), machine});
    });
}

/// One side of a transition, as an observer heard it.
struct Heard {
    bool entry = false;
    int node = 0;
    tw::Entity machine;
    int value = 0;

    friend bool operator==(const Heard&, const Heard&) = default;
};

/// What the latest run of each pass delivered. It is kept outside the world, so that it shows what ran.
using Passes = std::map<std::pair<tw::Frame, int>, std::vector<Heard>>;

struct Diary {
    Passes passes;
    std::vector<Heard>* open = nullptr;
};

/// With `forgetful`, an observer skips some of its work in replays, which is the fault that rollback
/// punishes.
template <class S> void observe(tw::StateMachines& machines, int n, Diary& diary, bool forgetful) {
    machines.on_exit<S>([n, &diary](tw::World&, const tw::Step&, const tw::Transition<S>& left) {
        diary.open->push_back({false, n, left.machine, left.from->value});
    });
    machines.on_enter<S>([=, &diary](tw::World& world, const tw::Step& step, const tw::Transition<S>& come) {
        diary.open->push_back({true, n, come.machine, come.to->value});
        if (come.to->value != 2 || (forgetful && step.replaying())) return;
        world.spawn(tw::ScopedTo{*come.to, come.machine});
        if (n == 1 && tw::find_state<Node<0>>(world)) tw::change_state<Node<0>>(world, {.next = 1});
        if (n == node_count - 1) world.despawn(come.machine);
    });
}

tw::Game random_game(std::uint64_t seed, Diary& diary, bool forgetful) {
    tw::Random random(seed);
    tw::StateMachines machines;
    each_node([&]<class S>(S, int n) {
        const bool repeats = random.chance(0.3);
        const std::string name{static_cast<char>('a' + random.below(26)), static_cast<char>('0' + n)};
        machines.state<S>(name, {.machines = tw::Machines::both, .reenter = repeats, .reexit = repeats});
        observe<S>(machines, n, diary, forgetful);
    });

    tw::Game game;
    game.command<Upheaval>("Upheaval");
    const auto upheavals = [](bool late) {
        return [late](tw::World& world, const tw::Step& step) {
            step.each_command<Upheaval>([&](const Upheaval& order) {
                if (order.late == late) obey(world, order);
            });
        };
    };
    const auto open_pass = [&diary](int pass) {
        return [&diary, pass](tw::World&, const tw::Step& step) {
            diary.open = &(diary.passes[{step.frame(), pass}] = {});
        };
    };
    game.system("early upheavals", upheavals(false));
    game.system("open the first pass", open_pass(0));
    machines.install(game);
    if (random.chance(0.5)) {
        game.system("open the second pass", open_pass(1));
        game.system("second pass", tw::update_states);
    }
    game.system("late upheavals", upheavals(true));
    return game;
}

void give_commands(tw::Timeline& timeline, tw::Frame frame, std::uint64_t seed) {
    tw::Random random(seed * 1000 + static_cast<std::uint64_t>(frame));
    for (auto count = random.below(6); count-- > 0;) {
        const auto id = random.below(entity_count + 1);
        const tw::Entity machine = id == 0 ? tw::global_machine : tw::Entity::from_id(id);
        const auto node = static_cast<int>(random.below(node_count));
        if (random.chance(0.3)) {
            const auto kind = static_cast<Upheaval::Kind>(random.chance(0.5) ? 0 : random.below(4));
            REQUIRE_OK(timeline.command(frame, Upheaval{kind, machine, node, random.chance(0.5)}));
            continue;
        }
        Wiring wiring{.kind = static_cast<Kind>(random.below(4))};
        wiring.heeded = static_cast<std::uint8_t>(random.chance(0.5) ? random.below(16) : 0);
        wiring.next = static_cast<std::uint8_t>(random.below(value_count));
        each_node([&]<class S>(S, int n) {
            if (n == node) REQUIRE_OK(timeline.command(frame, tw::StateCommand<S>{wiring, machine}));
        });
    }
}

struct Result {
    Diary diary;
    std::vector<std::uint64_t> checksums;
    std::uint64_t rollbacks = 0;
};

/// Runs one seed's game. Each frame's commands come up to `delay` frames late.
Result play(std::uint64_t seed, tw::Frame delay, bool forgetful = false) {
    Result result;
    tw::Timeline timeline(random_game(seed, result.diary, forgetful), {.window = frame_count + most_delay});
    tw::Random random(~seed);
    std::multimap<tw::Frame, tw::Frame> arrivals;
    for (tw::Frame frame = 1; frame <= frame_count; ++frame) {
        arrivals.emplace(std::min(frame - 1 + random.between(tw::Frame{0}, delay), frame_count), frame);
    }
    for (tw::Frame now = 0; now <= frame_count; ++now) {
        const auto [first, last] = arrivals.equal_range(now);
        for (auto arrival = first; arrival != last; ++arrival) give_commands(timeline, arrival->second, seed);
        if (delay > 0 && now > delay && random.chance(0.1))
            REQUIRE_OK(timeline.request_rollback(now - delay));
        timeline.advance();
    }
    for (tw::Frame frame = 0; frame <= timeline.frame(); ++frame) {
        result.checksums.push_back(timeline.checksum(frame, tw::Coverage::everything()).value());
    }
    result.rollbacks = timeline.stats().rollbacks;
    return result;
}

/// Whether each pass has exits from leaves to roots and then entries from roots to leaves, and each machine
/// exits exactly what it last entered before it enters anything else.
bool well_ordered(const Passes& passes) {
    const auto order = [](const Heard& heard) {
        const std::int64_t place =
            std::int64_t{heard.node} * 100 + static_cast<std::int64_t>(heard.machine.id() + 1);
        return std::pair(heard.entry, heard.entry ? place : -place);
    };
    std::map<std::pair<int, tw::Entity>, std::optional<int>> inside;
    for (const auto& [when, pass] : passes) {
        if (!std::ranges::is_sorted(pass, {}, order)) return false;
        for (const Heard& heard : pass) {
            std::optional<int>& value = inside[{heard.node, heard.machine}];
            if (heard.entry ? value.has_value() : value != heard.value) return false;
            value = heard.entry ? std::optional(heard.value) : std::nullopt;
        }
    }
    return true;
}

} // namespace

TEST_CASE("random hierarchies under late commands equal a straight run in states and in transitions") {
    std::size_t transitions = 0;
    for (std::uint64_t seed = 1; seed <= 60; ++seed) {
        CAPTURE(seed);
        const Result straight = play(seed, 0);
        const Result rewound = play(seed, most_delay);
        REQUIRE(straight.rollbacks == 0);
        REQUIRE(rewound.rollbacks > 20);
        REQUIRE(rewound.checksums == straight.checksums);
        REQUIRE(rewound.diary.passes == straight.diary.passes);
        REQUIRE(well_ordered(straight.diary.passes));
        for (const auto& [when, pass] : straight.diary.passes) transitions += pass.size();
    }
    CHECK(transitions > 5000);
}

TEST_CASE("an observer that skips replays makes the run differ from a straight one") {
    const Result straight = play(1, 0, true);
    const Result rewound = play(1, most_delay, true);
    CHECK(rewound.checksums != straight.checksums);
    CHECK(rewound.diary.passes != straight.diary.passes);
}
