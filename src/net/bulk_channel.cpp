#include "net/bulk_channel.hpp"

#include <timewarp/base/fail.hpp>

#include <algorithm>

namespace timewarp::detail {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t packet_bytes = 1200;
constexpr std::int64_t least_flight = 2 * packet_bytes;
constexpr std::int64_t first_flight = 4 * packet_bytes;
/// How much the round trip may grow before the channel slows down.
constexpr Duration target_queueing = 40ms;
/// The round trip's first few samples say too little to serve as the least.
constexpr std::uint64_t samples_to_trust = 4;

} // namespace

BulkChannel::BulkChannel(const BulkOptions& options)
    : channel_(options.limits), max_rate_(static_cast<std::int64_t>(options.bytes_per_second)),
      flight_limit_(first_flight) {
    if (max_rate_ <= 0 || max_rate_ > INT32_MAX)
        fail("A bulk channel's bytes_per_second must be from 1 to 2^31 - 1.");
}

void BulkChannel::update(Time now, const PathEstimate& path) {
    const Duration elapsed = std::clamp<Duration>(now - updated_.value_or(now), 0ms, 100ms);
    updated_ = now;
    if (queued_bytes() == 0) {
        // The next blob may find another path.
        least_round_trip_ = Duration::max();
        flight_limit_ = first_flight;
    }
    if (path.samples >= samples_to_trust) {
        least_round_trip_ = std::min(least_round_trip_, path.round_trip);
        queueing_ = path.latest_round_trip - least_round_trip_;
    }

    const std::int64_t lap_us = std::clamp<Duration>(path.round_trip, 30ms, 2s) / 1us;
    flight_limit_ = std::min(flight_limit_, std::max(first_flight, 2 * max_rate_ * lap_us / 1'000'000));
    const std::int64_t rate = std::min(max_rate_, flight_limit_ * 1'500'000 / lap_us);
    const std::int64_t earned = (rate * (elapsed / 1us) + 999'999) / 1'000'000;
    allowance_ = std::min(allowance_, packet_bytes) + earned;
}

bool BulkChannel::wants_to_write() const noexcept {
    return channel_.wants_to_write() && allowance_ >= packet_bytes &&
           static_cast<std::int64_t>(channel_.bytes_in_flight()) < flight_limit_;
}

std::size_t BulkChannel::write(BitWriter& out, std::size_t room_bits, Sequence sequence) {
    const std::size_t written = channel_.write(out, wants_to_write() ? room_bits : 0, sequence);
    allowance_ -= static_cast<std::int64_t>(written);
    return written;
}

void BulkChannel::on_report(const PacketReport& report) {
    // Over a round trip, the limit grows by up to half when there is no queue, and shrinks as fast for a long
    // one.
    const auto delivered = static_cast<std::int64_t>(channel_.on_report(report));
    const Duration slack = std::clamp(target_queueing - queueing_, -target_queueing, target_queueing);
    flight_limit_ = std::max(least_flight, flight_limit_ + delivered * slack / (2 * target_queueing));
}

} // namespace timewarp::detail
