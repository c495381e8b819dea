#include "net/link_direction.hpp"

#include <algorithm>

namespace timewarp::detail {

void LinkDirection::configure(const LinkOptions& options, const LinkTrace& trace) {
    for (const double percent : {options.loss_percent, options.duplicate_percent, options.corrupt_percent}) {
        const bool in_range = percent >= 0 && percent <= 100;
        if (!in_range) fail("A link's loss, duplicate and corrupt percentages must be from 0 to 100.");
    }
    if (std::min({options.round_trip, options.jitter, options.max_queue}) < Duration{}) {
        fail("A link's round_trip, jitter and max_queue must not be negative.");
    }
    if (trace.slots().data() != trace_.slots().data()) queue_ = {.busy_until = queue_.busy_until};
    options_ = options;
    trace_ = trace;
}

LinkDirection::Exits LinkDirection::enter(Time now, std::span<std::byte> datagram) {
    traffic_.add(datagram.size());
    if (datagram.size() > options_.mtu || is_out(now) || random_.chance(options_.loss_percent)) return {};
    if (random_.chance(options_.corrupt_percent)) {
        const std::uint64_t bit = random_.below(datagram.size() * 8);
        datagram[bit / 8] ^= std::byte{1} << (bit % 8);
    }

    Queue booked = queue_;
    const std::size_t size = datagram.size() + udp_header_bytes;
    const Time departure = pass_rate(booked, pass_trace(booked, now, size), size);
    if (departure - now > options_.max_queue) return {};
    queue_ = booked;

    Exits exits{.count = random_.chance(options_.duplicate_percent) ? 2U : 1U};
    for (std::size_t i = 0; i < exits.count; ++i) exits.times[i] = departure + draw_delay();
    return exits;
}

bool LinkDirection::is_out(Time now) const {
    return std::ranges::any_of(options_.outages, [&](const Outage& outage) {
        const Time start(outage.start);
        return now >= start && now - start < outage.length;
    });
}

Time LinkDirection::slot_time(std::int64_t slot) const {
    const auto slots = trace_.slots();
    return Time(slot / std::ssize(slots) * slots.back() + slots[slot % std::ssize(slots)]);
}

Time LinkDirection::pass_trace(Queue& queue, Time now, std::size_t size) const {
    if (trace_.empty()) return now;
    if (slot_time(queue.slot) < now) {
        const auto slots = trace_.slots();
        const Duration elapsed = now.time_since_epoch();
        const auto next = std::ranges::lower_bound(slots, elapsed % slots.back());
        queue.slot = elapsed / slots.back() * std::ssize(slots) + (next - slots.begin());
        queue.room = LinkTrace::slot_bytes;
    }
    while (size > queue.room) {
        size -= queue.room;
        ++queue.slot;
        queue.room = LinkTrace::slot_bytes;
    }
    queue.room -= size;
    return slot_time(queue.slot);
}

Time LinkDirection::pass_rate(Queue& queue, Time now, std::size_t size) const {
    if (options_.bytes_per_second == 0) return now;
    const Duration takes(std::uint64_t{size} * 1'000'000'000 / options_.bytes_per_second);
    queue.busy_until = std::max(queue.busy_until, now) + takes;
    return queue.busy_until;
}

Duration LinkDirection::draw_delay() {
    const Duration above_least(random_.below(2 * static_cast<std::uint64_t>(options_.jitter.count()) + 1));
    return std::max(Duration{}, options_.round_trip / 2 - options_.jitter + above_least);
}

} // namespace timewarp::detail
