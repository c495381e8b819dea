#pragma once

#include "net/acknowledger.hpp"
#include "net/stream_receiver.hpp"
#include "net/stream_sender.hpp"

#include <timewarp/base/status.hpp>

#include <optional>

namespace timewarp::detail {

/// Both ends of a channel must agree on these.
struct ChannelLimits {
    std::size_t max_message = 16 << 10; ///< Bytes in one message.
    std::size_t max_queued = 256 << 10; ///< Bytes not yet acknowledged, with 1 to 5 for each message's size.
    std::size_t window = 32 << 10;      ///< Bytes under way, and so held for reassembly. At most 4 MiB.
};

/// Reliable, ordered messages both ways, carried in whatever room an Acknowledger's packets have left.
/// A message is cut to fit, so a few spare bytes a packet are enough to keep it moving.
class MessageChannel {
public:
    explicit MessageChannel(const ChannelLimits& limits = {});

    [[nodiscard]] std::size_t max_message() const noexcept { return limits_.max_message; }

    /// Queues a copy. Returns too_large or full, and queues nothing, if a limit would be passed.
    [[nodiscard]] Status send(ByteView message);

    /// Adds to the packet numbered `sequence`: 1 bit if there is nothing to send or no room, and otherwise
    /// at most `room_bits`. Returns how many bytes of messages it wrote.
    std::size_t write(BitWriter& out, std::size_t room_bits, Sequence sequence);

    /// Pass on every report of the Acknowledger. Returns how many bytes it settled as delivered.
    std::size_t on_report(const PacketReport& report) { return sender_.on_report(report); }

    /// Reads what write() wrote. False if that is malformed or beyond the window: do not accept the packet.
    /// It does no harm if a packet is read and then not accepted.
    [[nodiscard]] bool read(BitReader& in) { return receiver_.read(in); }

    /// The next whole message, valid until the next call. Take them all before sending the next packet.
    [[nodiscard]] std::optional<ByteView> receive();

    /// True for good once the other end has begun a message over the limit. Drop the connection.
    [[nodiscard]] bool broken() const noexcept { return broken_; }

    /// Whether write() has anything to send.
    [[nodiscard]] bool wants_to_write() const noexcept { return sender_.wants_to_write(); }
    /// Bytes queued and not yet acknowledged in order; 0 once everything has arrived.
    [[nodiscard]] std::size_t queued_bytes() const noexcept { return sender_.queued_bytes(); }
    /// Bytes written and not yet reported on.
    [[nodiscard]] std::size_t bytes_in_flight() const noexcept { return sender_.bytes_in_flight(); }
    /// How much of the message that is arriving has been put together, from 0 to 1.
    [[nodiscard]] double progress() const noexcept;

private:
    bool read_size();

    ChannelLimits limits_;
    StreamSender sender_;
    StreamReceiver receiver_;
    Bytes message_;
    std::uint64_t size_ = 0;
    unsigned size_bits_ = 0;
    bool size_known_ = false;
    bool broken_ = false;
};

} // namespace timewarp::detail
