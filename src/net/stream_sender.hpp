#pragma once

#include "net/acknowledger.hpp"

#include <vector>

namespace timewarp::detail {

/// A piece of a stream travels as a set bit, the low bits of its offset, its size less one, and its bytes.
/// A clear bit ends the list.
inline constexpr unsigned piece_offset_bits = 24;
inline constexpr unsigned piece_size_bits = 11;

/// Cuts a stream of bytes into pieces that fit packets, and sends each again until it is acknowledged.
class StreamSender {
public:
    /// Nothing is sent from more than `window` bytes past the first unacknowledged one.
    explicit StreamSender(std::size_t window);

    void append(ByteView bytes);
    /// Returns how many of the stream's bytes it wrote.
    std::size_t write(BitWriter& out, std::size_t room_bits, Sequence sequence);
    /// Returns how many bytes the report showed to have arrived.
    std::size_t on_report(const PacketReport& report);

    [[nodiscard]] bool wants_to_write() const noexcept { return lost_bytes_ > 0 || unsent_in_window() > 0; }
    [[nodiscard]] std::size_t queued_bytes() const noexcept { return buffer_.size() - head_; }
    [[nodiscard]] std::size_t bytes_in_flight() const noexcept { return flying_bytes_; }

private:
    struct Piece {
        enum class State : std::uint8_t { flying, lost, acked };
        std::uint64_t offset = 0;
        std::size_t size = 0;
        Sequence packet = 0;
        State state = State::flying;
    };

    [[nodiscard]] std::size_t unsent_in_window() const noexcept;
    Piece* next_piece(std::size_t most);
    void drop_acked_prefix();

    std::size_t window_;
    Bytes buffer_;
    std::size_t head_ = 0;      // Where in buffer_ the byte at base_ is.
    std::uint64_t base_ = 0;    // The first unacknowledged offset.
    std::uint64_t sent_ = 0;    // The first offset never sent.
    std::vector<Piece> pieces_; // They cover base_ to sent_, in order.
    std::size_t flying_bytes_ = 0;
    std::size_t lost_bytes_ = 0;
};

} // namespace timewarp::detail
