#pragma once

#include <timewarp/base/time.hpp>

#include <cereal/cereal.hpp>

#include <cstdint>
#include <span>
#include <vector>

/// The game that every contender of the rollback benchmarks runs. It is as light as a game can be, so that
/// what is measured is the history.
namespace bench {

using timewarp::Frame;

struct Position {
    float x = 0, y = 0, z = 0;
    template <class Archive> void serialize(Archive& archive) { archive(x, y, z); }
};

struct Velocity {
    float x = 0, y = 0, z = 0;
    template <class Archive> void serialize(Archive& archive) { archive(x, y, z); }
};

struct Rotation {
    float x = 0, y = 0, z = 0, w = 1;
    template <class Archive> void serialize(Archive& archive) { archive(x, y, z, w); }
};

struct Health {
    std::uint32_t points = 0;
    template <class Archive> void serialize(Archive& archive) { archive(points); }
};

/// One entity's components.
struct Body {
    Position position;
    Velocity velocity;
    Rotation rotation;
    Health health;
    template <class Archive> void serialize(Archive& archive) {
        archive(position, velocity, rotation, health);
    }
};
static_assert(sizeof(Body) == 44);

/// What a frame does to the world.
enum class Change : std::uint8_t {
    all,       ///< Every component of every entity changes.
    scattered, ///< Those of a fresh 1% of the entities do.
    churn,     ///< All change, and then a fresh 1% are despawned, and as many spawned.
};

/// Where timewarp's entities get their ids.
enum class Ids : std::uint8_t { from_id, spawn_by };

/// The world has a *place* for each entity, counted from 0. A new entity takes that of the one it replaces.
struct Work {
    std::uint32_t entities = 0;
    Change change = Change::all;
    Ids ids = Ids::from_id;
    Frame window = 64;
    Frame depth = 24; ///< How far back each fact arrives.
};

/// The place of the entity that facts speak of. It is never picked.
inline constexpr std::uint32_t corrected_place = 0;

/// The fact for `frame`. No prediction comes to this value, and no replay loses the difference.
[[nodiscard]] inline Health true_health(Frame frame) noexcept {
    return {static_cast<std::uint32_t>(frame + 1) * 1000};
}

[[nodiscard]] Body new_body(std::uint32_t place, Frame frame) noexcept;

inline constexpr float dt = 1.0F / 120;

/// These swing for ever, so a run of any length meets no infinity and no denormal.
inline void swing(float& value, float& rate) noexcept {
    value += rate * dt;
    rate -= value * dt;
}

inline void step(Position& position, Velocity& velocity) noexcept {
    // Copies tell the compiler that the two do not overlap.
    Position p = position;
    Velocity v = velocity;
    swing(p.x, v.x);
    swing(p.y, v.y);
    swing(p.z, v.z);
    position = p;
    velocity = v;
}

inline void step(Rotation& rotation) noexcept {
    rotation = {-rotation.x, -rotation.y, -rotation.z, -rotation.w};
}

inline void step(Health& health) noexcept {
    ++health.points;
}

inline void step(Position& position, Velocity& velocity, Rotation& rotation, Health& health) noexcept {
    step(position, velocity);
    step(rotation);
    step(health);
}

/// Steps whole columns. It is never inlined, so that all who call it run the same instructions.
[[gnu::noinline]] void step(std::span<Position> positions, std::span<Velocity> velocities,
                            std::span<Rotation> rotations, std::span<Health> healths) noexcept;

/// Calls visit(place) for the 1% that `frame` picks at random.
template <class Visit> void each_picked(const Work& work, Frame frame, const Visit& visit) {
    std::uint64_t random = static_cast<std::uint64_t>(frame) * 0x9e3779b97f4a7c15;
    for (std::uint32_t left = work.entities / 100; left > 0; --left) {
        random = random * 6364136223846793005 + 1442695040888963407;
        visit(1 + static_cast<std::uint32_t>((random >> 32) * (work.entities - 1) >> 32));
    }
}

/// A world's digest is the sum of its entities', so the order in which they are stored does not matter.
[[nodiscard]] std::uint64_t digest(const Body& body) noexcept;

/// The entity in each place, for the contenders whose entities have ids.
template <class Id> class Handles {
public:
    explicit Handles(const Work& work) : replaced_(static_cast<std::size_t>(work.depth) + 1) {
        ids_.reserve(work.entities);
    }

    void add(Id id) { ids_.push_back(id); }
    [[nodiscard]] Id operator[](std::uint32_t place) const noexcept { return ids_[place]; }

    /// Puts a new entity, from renew(place, old), in each place that `frame` picks.
    template <class Renew> void replace_picked(const Work& work, Frame frame, const Renew& renew) {
        std::vector<Replaced>& log = log_of(frame);
        log.clear();
        each_picked(work, frame, [&](std::uint32_t place) {
            log.push_back({place, ids_[place]});
            ids_[place] = renew(place, ids_[place]);
        });
    }

    /// Takes back what the frames after `to` replaced.
    void rewind(Frame from, Frame to) noexcept {
        for (; from > to; --from) {
            for (std::vector<Replaced>& log = log_of(from); !log.empty(); log.pop_back()) {
                ids_[log.back().place] = log.back().id;
            }
        }
    }

private:
    struct Replaced {
        std::uint32_t place;
        Id id;
    };

    std::vector<Replaced>& log_of(Frame frame) noexcept {
        return replaced_[static_cast<std::size_t>(frame) % replaced_.size()];
    }

    std::vector<Id> ids_;
    std::vector<std::vector<Replaced>> replaced_;
};

} // namespace bench
