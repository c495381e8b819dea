#include <timewarp/world/entity.hpp>

#include <array>
#include <charconv>

namespace timewarp {

std::string to_string(Entity entity) {
    if (!entity) return "none";
    if (entity.origin() == Entity::Origin::caller) return std::to_string(entity.id());

    constexpr std::array prefixes{"", "system:", "edit:", "client:"};
    std::array<char, 16> digits{};
    char* end = std::to_chars(digits.data(), digits.data() + digits.size(), entity.id() << 2 >> 2, 16).ptr;
    return prefixes[static_cast<std::size_t>(entity.origin())] + std::string(digits.data(), end);
}

} // namespace timewarp
