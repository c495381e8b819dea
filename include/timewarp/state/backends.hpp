#pragma once

#include <timewarp/codec/quantised.hpp>
#include <timewarp/state/state.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>
#include <variant>

namespace timewarp {

namespace detail {
template <auto value> using TypeOf = std::remove_cv_t<decltype(value)>;
}

/// A state that starts as `first` and is whatever it was last set to.
template <auto first> struct RootState {
    using Value = detail::TypeOf<first>;
    using Request = Value;

    Value next = first;

    bool request(const Value& value) {
        next = value;
        return true;
    }
    [[nodiscard]] Value update() const { return next; }

    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(next)); }
};

/// What a substate does with its value while it is absent.
enum class WhileAbsent : std::uint8_t { reset, retain };

/// Makes a substate of `Inner`, a back end that takes requests and has no dependencies: the state exists only
/// while another has the value `parent`. A request made before the pass that enters `parent` counts.
template <auto parent, class Inner, WhileAbsent while_absent = WhileAbsent::reset> struct Within {
    using Value = std::optional<typename Inner::Value>;
    using Dependencies = DependsOn<detail::TypeOf<parent>>;
    using Request = typename Inner::Request;

    Inner inner{};

    bool request(const Request& asked) { return inner.request(asked); }
    [[nodiscard]] Value update(const std::optional<detail::TypeOf<parent>>& above) {
        if (above == parent) return inner.update();
        if constexpr (while_absent == WhileAbsent::reset) inner = {};
        return std::nullopt;
    }

    template <class Archive> void serialize(Archive& archive) { archive(inner); }
};

/// A state that exists while another has the value `parent`, and starts as `first` each time.
template <auto parent, auto first> using Substate = Within<parent, RootState<first>>;

/// Like Substate, but it comes back as it was, or as it was set to while absent.
template <auto parent, auto first>
using RetainedSubstate = Within<parent, RootState<first>, WhileAbsent::retain>;

/// A state that is `compute(value of each of States...)`, a function that returns the state or an optional.
template <auto compute, class... States> struct ComputedState {
    using Value = std::invoke_result_t<decltype(compute), const StateValue<States>&...>;
    using Dependencies = DependsOn<States...>;

    [[nodiscard]] Value update(const StateValue<States>&... values) const { return compute(values...); }
};

/// Asks a StateStack to cover its present value with another.
template <class S> struct Push {
    S value{};

    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(value)); }
};

template <class S> Push(S) -> Push<S>;

/// Asks a StateStack to go back to the value that the last Push covered.
struct Pop {
    template <class Archive> void serialize(Archive& /*archive*/) {}
};

/// A state that is the top of a stack of at most `depth` values, at first `bottom` alone. Setting it replaces
/// the top. A Push onto a full stack and a Pop of the last value are refused.
template <auto bottom, std::size_t depth = 8> struct StateStack {
    static_assert(depth >= 2 && depth <= 256, "timewarp: a StateStack is from 2 to 256 values deep.");

    using Value = detail::TypeOf<bottom>;
    using Request = std::variant<Value, Push<Value>, Pop>;

    /// From the bottom up. Those above `top` are all `bottom`, so that equal stacks have equal encodings.
    std::array<Value, depth> values = [] {
        std::array<Value, depth> all{};
        all.fill(bottom);
        return all;
    }();
    std::uint8_t top = 0;

    bool request(const Request& asked) {
        if (top >= depth) return false;
        if (const auto* push = std::get_if<Push<Value>>(&asked)) {
            if (top == depth - 1) return false;
            values[++top] = push->value;
        } else if (const auto* value = std::get_if<Value>(&asked)) {
            values[top] = *value;
        } else {
            if (top == 0) return false;
            values[top--] = bottom;
        }
        return true;
    }
    [[nodiscard]] Value update() const { return values[top % depth]; }

    template <class Archive> void serialize(Archive& archive) {
        archive(CEREAL_NVP(values), quantised(CEREAL_NVP(top), {.max = depth - 1}));
    }
};

/// Asks a StateRing to move on by `steps`, or back if that is negative.
struct Shift {
    std::int32_t steps = 1;

    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(steps)); }
};

/// A state that goes round the listed values, from the first. Shifts between two passes add up.
template <auto first, decltype(first)... rest> struct StateRing {
    static_assert(sizeof...(rest) >= 1 && sizeof...(rest) < 256,
                  "timewarp: a StateRing has 2 to 256 values.");

    using Value = detail::TypeOf<first>;
    using Request = Shift;

    static constexpr std::array<Value, 1 + sizeof...(rest)> values{first, rest...};
    std::uint8_t place = 0;

    bool request(const Shift& shift) {
        constexpr auto size = static_cast<std::int32_t>(values.size());
        place = static_cast<std::uint8_t>((place + size + shift.steps % size) % size);
        return true;
    }
    [[nodiscard]] Value update() const { return values[place % values.size()]; }

    template <class Archive> void serialize(Archive& archive) {
        archive(quantised(CEREAL_NVP(place), {.max = sizeof...(rest)}));
    }
};

} // namespace timewarp
