#pragma once

#include "net/split_mix.hpp"

#include <timewarp/net/simulated_network.hpp>

namespace timewarp::detail {

/// One way of a simulated link: it decides when a datagram comes out, how often, and in what state.
class LinkDirection {
public:
    /// When the copies of one datagram come out.
    struct Exits {
        std::array<Time, 2> times{};
        std::size_t count = 0;
    };

    explicit LinkDirection(std::uint64_t seed) : random_(seed) {}

    /// `trace` is the one of the options' two that is for this direction.
    void configure(const LinkOptions& options, const LinkTrace& trace);

    /// Counts the datagram, and may flip one of its bits. `now` never goes back.
    [[nodiscard]] Exits enter(Time now, std::span<std::byte> datagram);

    [[nodiscard]] const Traffic& traffic() const noexcept { return traffic_; }

private:
    /// How far the bottlenecks are booked.
    struct Queue {
        std::int64_t slot = 0;
        std::size_t room = LinkTrace::slot_bytes;
        Time busy_until{};
    };

    [[nodiscard]] bool is_out(Time now) const;
    [[nodiscard]] Time slot_time(std::int64_t slot) const;
    Time pass_trace(Queue& queue, Time now, std::size_t size) const;
    Time pass_rate(Queue& queue, Time now, std::size_t size) const;
    Duration draw_delay();

    LinkOptions options_;
    LinkTrace trace_;
    SplitMix random_;
    Queue queue_;
    Traffic traffic_;
};

} // namespace timewarp::detail
