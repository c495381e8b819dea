#pragma once

#include <timewarp/timewarp.hpp>

#include <optional>

namespace tw = timewarp;

/// The game of the worked cases: in every frame each entity's health falls by 1 unless it has a shield.
namespace health_game {

struct Health {
    int hp = 0;
    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(hp)); }
};

struct Shield {};

inline constexpr tw::Entity a = tw::Entity::from_id(1);
inline constexpr tw::Entity b = tw::Entity::from_id(2);
inline constexpr tw::Entity c = tw::Entity::from_id(3);
inline constexpr tw::Entity d = tw::Entity::from_id(4);
inline constexpr tw::Entity e = tw::Entity::from_id(5);

/// A starts at 10 and B at 3. `revival_frames` is 10.
[[nodiscard]] tw::Game make_game(tw::ComponentOptions<Health> health = {.log_corrections = true});

/// Adds a system that despawns whatever reaches 0.
[[nodiscard]] tw::Game with_death(tw::Game game);

void run_to(tw::Timeline& timeline, tw::Frame frame);

/// The entity's health in that state, if it has any.
[[nodiscard]] std::optional<int> hp(const tw::Timeline& timeline, tw::Entity entity, tw::Frame frame);

} // namespace health_game
