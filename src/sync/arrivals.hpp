#pragma once

#include "sync/record_coder.hpp"

#include <timewarp/base/time.hpp>

#include <vector>

namespace timewarp::detail {

/// What has come of one frame's snapshot, or in its place.
struct Arrival {
    Frame frame = 0;
    Time first_seen{};
    std::uint64_t parts = 0;     ///< A bit for each that has come.
    std::uint64_t all_parts = 0; ///< Known once the last has come.
    Unlisted claim = Unlisted::unknown;
    bool news = false; ///< Set when anything comes, for the taker to clear.
    bool has_state = false;
    bool lacks_edits = false; ///< The frames that came with its state had edits, which were left out.
    std::optional<std::uint64_t> checksum{}; ///< What a lean packet has in place of state.
    bool agreed = false;                     ///< Whether the client's own state has been found to have it.

    [[nodiscard]] bool complete() const noexcept { return all_parts != 0 && parts == all_parts; }
    /// With a part missing, silence proves nothing.
    [[nodiscard]] Unlisted unlisted() const noexcept { return complete() ? claim : Unlisted::unknown; }
};

/// The snapshots that have lately come, and how long it is worth waiting for those that a link reorders.
class Arrivals {
public:
    Arrivals() { arrivals_.reserve(256); }

    /// The frame's arrival, marked as news. Valid until the next call.
    Arrival& note(Frame frame, Time now);
    /// Says that a packet for `frame` has come just now, to learn the link's reordering from.
    void time_packet(Frame frame, Time now) noexcept;
    void forget_before(Frame frame);

    /// Ascending.
    [[nodiscard]] std::span<Arrival> all() noexcept { return arrivals_; }
    [[nodiscard]] std::span<const Arrival> all() const noexcept { return arrivals_; }
    /// Those after `frame`.
    [[nodiscard]] std::span<Arrival> after(Frame frame) noexcept;

    /// The latest frame up to which nothing more is expected, or -1.
    [[nodiscard]] Frame settled(Time now) const noexcept;

private:
    std::vector<Arrival> arrivals_;
    Duration patience_{};
};

} // namespace timewarp::detail
