#pragma once

#include <timewarp/base/time.hpp>
#include <timewarp/codec/detail/bits.hpp>

#include <optional>

namespace timewarp::detail::peers {

/// Finds how far we run ahead of one other peer. Each end averages, over time, how far its frame is past the
/// last that it has heard of from the other, which is how deep it must predict. The way there adds as much to
/// both measures, so half their difference is the lead.
class LeadMeter {
public:
    /// Call it once an update, with the frame that the timeline has come to.
    void update(Time now, Frame frame) noexcept;

    void write(BitWriter& out) const;
    /// Only the `newest` packet so far is heeded.
    void read(BitReader& in, bool newest);

    /// In frames. Nothing until both ends have measured.
    [[nodiscard]] std::optional<double> lead() const noexcept;

private:
    Time updated_{};
    Frame frame_ = 0;
    std::optional<std::uint64_t> heard_; ///< The low bits of their frame.
    std::optional<double> depth_;        ///< As the last update left it.
    std::optional<double> ours_;
    std::optional<double> theirs_;
};

/// Chooses the speed of a clock from its lead over the others' mean. All steer, so the match keeps its rate.
class Pacer {
public:
    [[nodiscard]] double speed(double lead, int tick_rate) noexcept;

private:
    bool steering_ = false;
};

} // namespace timewarp::detail::peers
