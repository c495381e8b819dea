#pragma once

#include "pitch/rules/rules.hpp"

#include <timewarp/session/client.hpp>

#include <optional>

// Faults to plant in one client, to see what replication does about them.

namespace pitch {

/// The rules on a machine whose physics puts every body one step of its grid further in every frame.
[[nodiscard]] tw::Game make_drifting_game(const RulesOptions& options);

/// Shifts one moving ball in a client's world, once, by an edit that the server knows nothing of.
class Corruption {
public:
    /// It strikes as soon after `due` as a ball moves. `seed` picks which.
    Corruption(tw::Time due, std::uint64_t seed) noexcept : due_(due), seed_(seed) {}

    /// Call it after each update.
    void note(tw::Client& client, tw::Time now);

    /// Null until it has struck.
    [[nodiscard]] tw::Entity ball() const noexcept { return ball_; }
    /// From then until the client next had a later frame final, and so equal to the server's.
    [[nodiscard]] std::optional<tw::Duration> repaired_after() const noexcept { return repaired_after_; }

private:
    void strike(tw::Timeline& timeline, tw::Time now);

    tw::Time due_;
    std::uint64_t seed_;
    tw::Entity ball_;
    tw::Time struck_{};
    tw::Frame last_sound_frame_ = 0;
    std::optional<tw::Duration> repaired_after_;
};

} // namespace pitch
