#pragma once

#include <timewarp/codec/detail/walker.hpp>
#include <timewarp/math/random.hpp>

namespace timewarp::detail {

/// Gives each field a value such as a player's controls might have. Numbers whose range is not declared stay
/// modest, since no game is written to bear a stick at 10^38.
class FieldRandomiser : public PassiveVisitor {
public:
    static constexpr Purpose purpose = Purpose::read;

    explicit FieldRandomiser(Random& random) noexcept : random_(random) {}

    template <class T> void number(T& value) {
        using P = Portable<T>;
        if constexpr (std::is_same_v<T, bool>) {
            value = random_.chance(0.5);
        } else if constexpr (std::is_floating_point_v<T>) {
            value = random_.between(T{-1}, T{1});
        } else if constexpr (std::is_enum_v<T>) {
            // Without an EnumRange, only its default is known to be valid.
        } else if constexpr (std::is_signed_v<P> && sizeof(P) > 2) {
            value = static_cast<T>(random_.between(-1, 1));
        } else {
            value = from_bits<T>(random_.next());
        }
    }
    template <class T> void number(T& value, const Scale& scale) {
        value = scale.value_at<T>(random_.between(std::uint64_t{0}, scale.last_point()));
    }
    template <class T> void unrounded(T& value, const auto& /*bound*/) { number(value); }
    template <class Q> void rotation(Q& value, const RotationScale& scale) {
        Quaternion direction{};
        for (double& component : direction) component = random_.between(-1.0, 1.0);
        set_components(value, scale.value_at(scale.point_of(direction)));
    }

    /// Containers inside containers shrink to nothing, so that a type which holds itself ends.
    std::size_t count(std::size_t /*size*/, std::size_t /*element_size*/) {
        return depth_ < most_elements ? random_.below(most_elements - depth_ + 1) : 0;
    }
    std::size_t choice(std::size_t /*index*/, std::size_t alternatives) {
        return random_.below(alternatives);
    }
    void bytes(std::span<std::byte> bytes) {
        for (std::byte& byte : bytes) byte = static_cast<std::byte>(random_.between('a', 'z'));
    }

    std::size_t begin_element() noexcept { return depth_++; }
    void end_element(std::size_t depth) noexcept { depth_ = depth; }

    static bool ok() noexcept { return true; }
    static void refuse() noexcept {}

private:
    static constexpr std::size_t most_elements = 3;

    Random& random_;
    std::size_t depth_ = 0;
};

template <class T> [[nodiscard]] T random_value(Random& random) {
    T value{};
    FieldRandomiser randomiser(random);
    Walker<FieldRandomiser> walker(randomiser);
    walker(value);
    return value;
}

} // namespace timewarp::detail
