#include "rollback/work.hpp"

#include <functional>
#include <string_view>

namespace bench {

Body new_body(std::uint32_t place, Frame frame) noexcept {
    const float offset = static_cast<float>(place % 1000) + 1;
    return {{offset, 2, -offset},
            {1, offset / 8, 3},
            {0.5F, 0.5F, 0.5F, 0.5F},
            {place + static_cast<std::uint32_t>(frame)}};
}

void step(std::span<Position> positions, std::span<Velocity> velocities, std::span<Rotation> rotations,
          std::span<Health> healths) noexcept {
    for (std::size_t i = 0; i < positions.size(); ++i) step(positions[i], velocities[i]);
    for (Rotation& rotation : rotations) step(rotation);
    for (Health& health : healths) step(health);
}

std::uint64_t digest(const Body& body) noexcept {
    return std::hash<std::string_view>{}({reinterpret_cast<const char*>(&body), sizeof body});
}

} // namespace bench
