#pragma once

#include <timewarp/base/time.hpp>

#include <cstddef>
#include <cstring>
#include <functional>
#include <type_traits>
#include <utility>

namespace timewarp {

template <class T> class Predictor;

namespace detail {

template <class Function> inline constexpr bool may_be_null = std::is_scalar_v<Function>;
template <class Signature> inline constexpr bool may_be_null<std::function<Signature>> = true;

/// A Predictor on erased values. Both functions are set, or neither.
struct ErasedPredictor {
    std::function<void(const void* last, Frame age, void* predicted)> predict{};
    /// Gives the first age from `age` on that may not repeat `last`, or else `most` + 1.
    std::function<Frame(const void* last, Frame age, Frame most)> first_change{};
};

template <class T> [[nodiscard]] const ErasedPredictor& erased(const Predictor<T>& predictor) noexcept {
    return predictor.erased_;
}

} // namespace detail

/// For InputOptions::predict: holds a function that takes `(const T& last, Frame age)` and gives a T. Many
/// timelines share it, so it must be callable as const. It is quicker than a std::function, because the
/// function is compiled into the loop that looks for the first age at which a prediction changes.
template <class T> class Predictor {
public:
    /// Holds none.
    Predictor() = default;
    /// Holds none.
    Predictor(std::nullptr_t) noexcept {} // NOLINT(*-explicit-*)

    /// Holds a copy of `function`, or none if that is a null pointer or an empty std::function.
    template <class Function>
        requires std::is_invocable_r_v<T, const Function&, const T&, Frame>
    Predictor(Function function) { // NOLINT(*-explicit-*)
        if constexpr (detail::may_be_null<Function>) {
            if (!function) return;
        }
        erased_.predict = [function](const void* last, Frame age, void* predicted) {
            *static_cast<T*>(predicted) =
                static_cast<T>(std::invoke(function, *static_cast<const T*>(last), age));
        };
        erased_.first_change = [function = std::move(function)](const void* last, Frame age, Frame most) {
            for (; std::is_trivially_copyable_v<T> && age <= most; ++age) {
                const T predicted = std::invoke(function, *static_cast<const T*>(last), age);
                if (std::memcmp(static_cast<const void*>(&predicted), last, sizeof(T)) != 0) break;
            }
            return age;
        };
    }

    /// Whether it holds a function.
    explicit operator bool() const noexcept { return static_cast<bool>(erased_.predict); }

    /// Calls the function, which it must hold.
    [[nodiscard]] T operator()(const T& last, Frame age) const {
        T predicted = last;
        erased_.predict(&last, age, &predicted);
        return predicted;
    }

private:
    friend const detail::ErasedPredictor& detail::erased<>(const Predictor& predictor) noexcept;

    detail::ErasedPredictor erased_;
};

/// For InputOptions::predict: the last known input holds. This is also what no predictor does.
template <class T> [[nodiscard]] auto repeat_input() {
    return [](const T& last, Frame) { return last; };
}

/// For fade_to_neutral(). Both count frames since the last known input.
struct FadeOptions {
    Frame hold_frames = 6;  ///< How long the last input is repeated as it was.
    Frame fade_frames = 12; ///< How long its axes then take to reach their defaults.
};

/// For InputOptions::predict: the last known input holds for a while, then the named axes glide to their
/// defaults, and from then on the whole input is the default: `fade_to_neutral({}, &Pad::x, &Pad::y)`.
template <class T, class... Axes> [[nodiscard]] auto fade_to_neutral(FadeOptions options, Axes T::*... axes) {
    return [=](const T& last, Frame age) {
        if (age <= options.hold_frames) return last;
        const T neutral{};
        const Frame left = options.hold_frames + options.fade_frames - age;
        if (left <= 0) return neutral;

        [[maybe_unused]] const double share =
            static_cast<double>(left) / static_cast<double>(options.fade_frames);
        T faded = last;
        ((faded.*axes = static_cast<Axes>(neutral.*axes + (last.*axes - neutral.*axes) * share)), ...);
        return faded;
    };
}

} // namespace timewarp
