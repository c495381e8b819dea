#include "pitch/faults/faults.hpp"

#include "pitch/rules/components.hpp"

#include <timewarp/math/trigonometry.hpp>

#include <array>
#include <chrono>
#include <cmath>
#include <memory>
#include <random>
#include <set>
#include <unordered_set>

// Each system here is wrong on purpose.

namespace pitch {
namespace {

/// Adds a system that calls `visit` for each footballer's cooldowns.
template <class Visit> void add_for_cooldowns(tw::Game& game, const char* name, Visit visit) {
    game.system(name, [visit](tw::World& world, const tw::Step& step) {
        if (step.frame() < first_faulty_frame) return;
        world.each<Cooldowns>(
            [&](tw::Entity footballer, Cooldowns& cooldowns) { visit(footballer, cooldowns, step.frame()); });
    });
}

/// Many hash tables salt each instance, so that no two iterate alike.
struct SaltedHash {
    std::uint64_t salt;
    std::size_t operator()(std::size_t key) const noexcept { return tw::Random(salt + key).next(); }
};

void plant_order(tw::Game& game) {
    const auto salts = std::make_shared<tw::Random>();
    add_for_cooldowns(game, "stagger actions", [salts](tw::Entity, Cooldowns& cooldowns, tw::Frame frame) {
        const std::array actions{&cooldowns.kick, &cooldowns.dash, &cooldowns.throw_dart};
        const std::unordered_set<std::size_t, SaltedHash> waiting({0, 1, 2}, 0, SaltedHash{salts->next()});
        for (const std::size_t action : waiting) *actions[action] = ++frame;
    });
}

void plant_unregistered(tw::Game& game) {
    const auto warmed_up = std::make_shared<std::set<tw::Entity>>();
    add_for_cooldowns(game, "warm up",
                      [warmed_up](tw::Entity footballer, Cooldowns& cooldowns, tw::Frame frame) {
                          if (warmed_up->insert(footballer).second) cooldowns.dash = frame + 60;
                      });
}

void plant_static(tw::Game& game) {
    add_for_cooldowns(game, "tire", [](tw::Entity, Cooldowns& cooldowns, tw::Frame) {
        static tw::Frame fatigue = 0;
        cooldowns.kick = ++fatigue;
    });
}

struct Wind {
    float speed = 0; ///< Not quantised, so nothing rounds a last bit away.

    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(speed)); }
};

/// The replay stands for a machine whose sine rounds the other way.
void plant_float(tw::Game& game) {
    game.resource<Wind>("Wind");
    game.system("blow", [](tw::World& world, const tw::Step& step) {
        const float sine = tw::sin(static_cast<float>(step.frame()) * step.dt());
        const bool other_machine = step.replaying() && step.frame() >= first_faulty_frame;
        world.modify_resource<Wind>().speed = other_machine ? std::nextafter(sine, 2.0F) : sine;
    });
}

void plant_random(tw::Game& game) {
    add_for_cooldowns(game, "fumble", [](tw::Entity, Cooldowns& cooldowns, tw::Frame frame) {
        cooldowns.throw_dart = frame + std::random_device()();
    });
}

void plant_clock(tw::Game& game) {
    game.system("time the horn", [](tw::World& world, const tw::Step& step) {
        if (step.frame() < first_faulty_frame) return;
        world.modify_resource<MatchClock>().next_horn =
            std::chrono::steady_clock::now().time_since_epoch().count();
    });
}

struct Fault {
    const char* kind;
    void (*plant)(tw::Game&);
};

constexpr std::array<Fault, 6> faults{{{"order", plant_order},
                                       {"unregistered", plant_unregistered},
                                       {"static", plant_static},
                                       {"float", plant_float},
                                       {"random", plant_random},
                                       {"clock", plant_clock}}};

} // namespace

std::vector<std::string> fault_kinds() {
    std::vector<std::string> kinds;
    kinds.reserve(faults.size());
    for (const Fault& fault : faults) kinds.emplace_back(fault.kind);
    return kinds;
}

void plant_fault(tw::Game& game, const std::string& kind) {
    for (const Fault& fault : faults) {
        if (kind == fault.kind) fault.plant(game);
    }
}

} // namespace pitch
