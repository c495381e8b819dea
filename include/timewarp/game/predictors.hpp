#pragma once

#include <timewarp/base/time.hpp>

namespace timewarp {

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
