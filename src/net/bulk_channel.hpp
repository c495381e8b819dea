#pragma once

#include "net/message_channel.hpp"

namespace timewarp::detail {

struct BulkOptions {
    ChannelLimits limits{.max_message = 16 << 20, .max_queued = 32 << 20, .window = 512 << 10};
    /// The fastest that blobs are sent. The channel finds a slower link's rate by itself.
    std::size_t bytes_per_second = 512 << 10;
};

/// A MessageChannel for large blobs, paced so that it never builds a long queue in front of the game's own
/// packets. It slows down when the round trip grows, and not for loss, which radio links have anyway.
///
/// Once an update call update(), then send extra packets for as long as wants_to_write().
class BulkChannel {
public:
    explicit BulkChannel(const BulkOptions& options = {});

    /// Earns the allowance for the time that has passed.
    void update(Time now, const PathEstimate& path);

    /// Whether there is something to send, and the allowance for a full packet of it.
    [[nodiscard]] bool wants_to_write() const noexcept;

    // The rest are as in MessageChannel.
    [[nodiscard]] std::size_t max_message() const noexcept { return channel_.max_message(); }
    [[nodiscard]] Status send(ByteView blob) { return channel_.send(blob); }
    std::size_t write(BitWriter& out, std::size_t room_bits, Sequence sequence);
    void on_report(const PacketReport& report);
    [[nodiscard]] bool read(BitReader& in) { return channel_.read(in); }
    [[nodiscard]] std::optional<ByteView> receive() { return channel_.receive(); }
    [[nodiscard]] bool broken() const noexcept { return channel_.broken(); }
    [[nodiscard]] std::size_t queued_bytes() const noexcept { return channel_.queued_bytes(); }
    [[nodiscard]] double progress() const noexcept { return channel_.progress(); }

private:
    MessageChannel channel_;
    std::int64_t max_rate_;
    std::int64_t flight_limit_;
    std::int64_t allowance_ = 0;
    std::optional<Time> updated_;
    Duration least_round_trip_ = Duration::max();
    Duration queueing_{};
};

} // namespace timewarp::detail
