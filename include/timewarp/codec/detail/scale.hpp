#pragma once

#include <timewarp/codec/detail/number.hpp>
#include <timewarp/codec/grid.hpp>

#include <array>
#include <limits>

namespace timewarp::detail {

/// Why a grid cannot be used.
enum class GridFault : std::uint8_t { empty, no_step, too_fine, too_fine_for_float, not_for_integer };

[[noreturn]] void fail_grid(double min, double max, double step, GridFault fault);

/// A Grid worked out for use. Its points are numbered from zero, and their numbers are what is encoded.
/// Each step is one IEEE 754 operation on doubles, so all platforms agree.
class Scale {
public:
    TIMEWARP_INLINE explicit Scale(const Grid& grid)
        : min_(grid.min), max_(grid.max), step_(grid.step != 0 ? grid.step : 1), per_step_(1 / step_),
          wire_only_(grid.wire_only), step_given_(grid.step != 0) {
        const double low = grid.min / step_;
        const double high = grid.max / step_;
        const auto refuse = [&](GridFault fault) { fail_grid(grid.min, grid.max, grid.step, fault); };
        const bool usable = step_ >= 1e-30 && step_ <= 1e30 && low <= high; // False for NaN.
        if (!usable) refuse(GridFault::empty);
        if (low < -most_steps || high > most_steps) refuse(GridFault::too_fine);
        first_ = nearest(low + almost_half);
        last_ = nearest(high - almost_half);
        if (first_ > last_) refuse(GridFault::empty);
    }

    [[nodiscard]] std::int64_t first() const noexcept { return first_; }
    [[nodiscard]] std::int64_t last() const noexcept { return last_; }
    [[nodiscard]] double step() const noexcept { return step_; }
    [[nodiscard]] bool wire_only() const noexcept { return wire_only_; }
    [[nodiscard]] std::uint64_t last_point() const noexcept {
        return static_cast<std::uint64_t>(last_ - first_);
    }
    [[nodiscard]] unsigned bits() const noexcept {
        return static_cast<unsigned>(std::bit_width(last_point()));
    }

    /// Fails unless a T can hold each point well enough to find it again.
    template <class T> TIMEWARP_INLINE void require_fit() const {
        using P = Portable<T>;
        const double min = static_cast<double>(first_) * step_;
        const double max = static_cast<double>(last_) * step_;
        if (std::is_floating_point_v<P> && !step_given_) fail_grid(min, max, 0, GridFault::no_step);
        if constexpr (std::is_same_v<P, float>) {
            if (first_ < -most_float_steps || last_ > most_float_steps) {
                fail_grid(min, max, step_, GridFault::too_fine_for_float);
            }
        } else if constexpr (std::is_integral_v<P>) {
            const bool inside =
                min >= static_cast<double>((std::numeric_limits<P>::min)()) && min >= -most_steps &&
                max <= static_cast<double>((std::numeric_limits<P>::max)()) && max <= most_steps;
            if (!inside || static_cast<double>(nearest(step_)) != step_) {
                fail_grid(min, max, step_, GridFault::not_for_integer);
            }
        }
    }

    template <class T> [[nodiscard]] TIMEWARP_INLINE std::uint64_t point_of(T value) const noexcept {
        const double steps = static_cast<double>(static_cast<Portable<T>>(value)) * per_step_;
        const std::uint64_t point =
            static_cast<std::uint64_t>(nearest(steps)) - static_cast<std::uint64_t>(first_);
        if (point <= last_point()) [[likely]] {
            return point;
        }
        if (steps > static_cast<double>(last_)) return last_point();
        if (steps < static_cast<double>(first_)) return 0;
        // NaN goes to the point nearest zero.
        return first_ > 0 ? 0 : static_cast<std::uint64_t>((last_ < 0 ? last_ : 0) - first_);
    }

    template <class T> [[nodiscard]] TIMEWARP_INLINE T value_at(std::uint64_t point) const noexcept {
        const double value = static_cast<double>(static_cast<std::int64_t>(point) + first_) * step_;
        return static_cast<T>(static_cast<Portable<T>>(value));
    }

    /// Every frame rounds every field that it has written, so the two commonest grids have a shorter way.
    template <class T> [[nodiscard]] TIMEWARP_INLINE T round(T value) const noexcept {
        if constexpr (std::is_same_v<T, float>) {
            if (exact_in_floats()) return round_in_floats(value);
        } else if constexpr (std::is_integral_v<T> && sizeof(T) < sizeof first_) {
            if (step_ == 1 && value >= first_ && value <= last_) return value;
        }
        return value_at<T>(point_of(value));
    }

    /// Whether a value lies from the grid's `min` to its `max`, as nearly as a T can hold those.
    template <class T> [[nodiscard]] bool spans(T value) const noexcept {
        using Real = std::conditional_t<std::is_same_v<T, float>, float, double>;
        const auto number = static_cast<Real>(static_cast<Portable<T>>(value));
        return number >= static_cast<Real>(min_) && number <= static_cast<Real>(max_);
    }
    /// A value that it spans stays as it is, and any other is rounded.
    template <class T> [[nodiscard]] T bound(T value) const noexcept {
        return spans(value) ? value : round(value);
    }

private:
    static constexpr double most_steps = 0x1p40;
    static constexpr std::int64_t most_float_steps = 1 << 23;
    /// So that a bound which misses a multiple only by rounding, as 0.3 misses 3 * 0.1, still counts.
    static constexpr double almost_half = 0.5 - 0x1p-10;

    /// The nearest integer, with ties to even. Adding `shift` leaves it in the low bits of the sum.
    /// NaN, and a value of 2^51 or more either way, give a number beyond any grid.
    TIMEWARP_INLINE static std::int64_t nearest(double value) noexcept {
        constexpr double shift = 0x1.8p52;
        return static_cast<std::int64_t>(std::bit_cast<std::uint64_t>(value + shift) -
                                         std::bit_cast<std::uint64_t>(shift));
    }

    /// Whether the step is a power of two, which scales a float with no error, and the points are few enough.
    [[nodiscard]] TIMEWARP_INLINE bool exact_in_floats() const noexcept {
        constexpr std::uint64_t fraction = (std::uint64_t{1} << 52) - 1;
        constexpr std::int64_t reach = 1 << 22;
        return (std::bit_cast<std::uint64_t>(step_) & fraction) == 0 && first_ > -reach && last_ < reach;
    }

    /// It has no branch, so that a compiler can round the fields of a vector together.
    [[nodiscard]] TIMEWARP_INLINE float round_in_floats(float value) const noexcept {
        using Bits = FloatBits<float>;
        // As in nearest(): the floats near `shift` are a step apart, and their bits rise with the value.
        const auto shift = static_cast<float>(0x1.8p23 * step_);
        const auto zero = std::bit_cast<std::int32_t>(shift);
        const std::int32_t low = zero + static_cast<std::int32_t>(first_);
        const std::int32_t high = zero + static_cast<std::int32_t>(last_);

        const auto bits = std::bit_cast<std::uint32_t>(value);
        const bool is_number =
            static_cast<std::int32_t>(bits & Bits::magnitude) <= static_cast<std::int32_t>(Bits::infinity);
        const auto number = std::bit_cast<float>(bits & (0U - static_cast<std::uint32_t>(is_number)));
        auto sum = std::bit_cast<std::int32_t>(number + shift);
        sum = sum < low ? low : sum;
        sum = sum > high ? high : sum;
        return std::bit_cast<float>(sum) - shift;
    }

    double min_;
    double max_;
    double step_;
    double per_step_;
    std::int64_t first_ = 0; // In steps from zero.
    std::int64_t last_ = 0;
    bool wire_only_;
    bool step_given_;
};

/// x, y, z and w.
using Quaternion = std::array<double, 4>;

/// A rotation as the place of its largest component and the three others, each on a grid.
struct RotationPoint {
    std::uint64_t largest = 3;
    std::array<std::uint64_t, 3> others{};
};

/// A RotationGrid worked out for use.
class RotationScale {
public:
    explicit RotationScale(const RotationGrid& grid);

    [[nodiscard]] unsigned bits() const noexcept { return grid_.bits; }
    [[nodiscard]] bool wire_only() const noexcept { return grid_.wire_only; }

    /// Normalises first. What has no direction, such as zero or NaN, counts as no rotation.
    [[nodiscard]] RotationPoint point_of(const Quaternion& rotation) const noexcept;
    /// Whether point_of() can give `point`.
    [[nodiscard]] bool holds(const RotationPoint& point) const noexcept;
    [[nodiscard]] Quaternion value_at(const RotationPoint& point) const noexcept;
    /// Whether its length is from a half to two, as a rotation's is between two roundings.
    [[nodiscard]] static bool spans(const Quaternion& rotation) noexcept;

private:
    [[nodiscard]] std::int64_t reach() const noexcept { return (std::int64_t{1} << (grid_.bits - 1)) - 1; }

    RotationGrid grid_;
};

template <class Q> [[nodiscard]] Quaternion components_of(const Q& rotation) noexcept {
    return {rotation.x, rotation.y, rotation.z, rotation.w};
}

template <class Q> void set_components(Q& rotation, const Quaternion& components) noexcept {
    using Real = std::remove_cvref_t<decltype(rotation.x)>;
    rotation.x = static_cast<Real>(components[0]);
    rotation.y = static_cast<Real>(components[1]);
    rotation.z = static_cast<Real>(components[2]);
    rotation.w = static_cast<Real>(components[3]);
}

} // namespace timewarp::detail
