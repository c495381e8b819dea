#pragma once

#include <timewarp/base/time.hpp>
#include <timewarp/codec/detail/bits.hpp>

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace timewarp::detail {

/// A packet's number, counted from 0 in each direction. Only its low bits travel.
using Sequence = std::int64_t;

/// What became of a packet that we sent.
struct PacketReport {
    Sequence sequence = 0;
    bool acked = false; ///< True is certain. False is a guess, which a later report may overturn.
};

/// What acknowledgements tell of the way to the other end and back.
struct PathEstimate {
    Duration round_trip{};        ///< Smoothed, without the time that the other end held its answer.
    Duration jitter{};            ///< The round trip's mean deviation.
    Duration latest_round_trip{}; ///< The last sample, unsmoothed.
    double loss = 0;              ///< Of our recent packets, from 0 to 1.
    std::uint64_t samples = 0;    ///< Until there is one, the times are zero.
};

/// A packet's header, as read and not yet believed.
struct PacketHeader {
    static constexpr std::size_t max_span = 256;

    Sequence sequence = 0;
    Sequence ack = -1;             ///< The highest of our packets that had arrived, or -1.
    std::size_t span = 0;          ///< How many before it are spoken of.
    std::bitset<max_span> missing; ///< Bit i is for packet ack - 1 - i.
    Sequence echo = -1;            ///< The one that had arrived last.
    std::optional<Duration> held;  ///< For how long, if that fits the header.
};

/// Numbers one connection's packets, acknowledges the other end's, and learns what became of its own.
///
/// To send: write_header(), then the body. To receive: read_header(), check is_fresh(), read the body, and
/// accept() only if it was of use, since the sender will take that as proof. Once an update, take_reports().
class Acknowledger {
public:
    /// A header is 41 bits on a clean link, a few more for each recent loss, and never more than this.
    static constexpr std::size_t max_header_bits = 320;
    /// How many sent packets are remembered. No older one is ever reported.
    static constexpr Sequence history = 1024;

    Acknowledger();

    /// Starts a packet, and returns its number.
    Sequence write_header(BitWriter& out, Time now);
    [[nodiscard]] Sequence next_sequence() const noexcept { return next_; }

    /// Nothing if the bits are no header, or acknowledge what was never sent.
    [[nodiscard]] std::optional<PacketHeader> read_header(BitReader& in) const;
    /// False for a duplicate, and for a packet more than 256 behind the highest accepted.
    [[nodiscard]] bool is_fresh(const PacketHeader& header) const noexcept;
    /// Takes in a fresh packet's acknowledgements, and will acknowledge it in turn.
    void accept(const PacketHeader& header, Time now);

    /// What has been learnt since the last call, valid until the next. Each packet is reported as acked, or
    /// as lost, or as lost and later as acked. Call it at least once in `history` packets.
    [[nodiscard]] std::span<const PacketReport> take_reports(Time now);

    [[nodiscard]] const PathEstimate& path() const noexcept { return path_; }
    /// The highest packet accepted, or -1.
    [[nodiscard]] Sequence highest_received() const noexcept { return highest_; }
    /// Whether a packet has been accepted since the last write_header().
    [[nodiscard]] bool owes_ack() const noexcept { return owes_ack_; }

private:
    /// Each arrival is acknowledged in at least this many headers.
    static constexpr std::size_t repeats = 8;

    struct Sent {
        Time time{};
        bool acked = false;
        bool seen_missing = false;
    };

    void write_acks(BitWriter& out, Time now) const;
    void note_arrival(Sequence sequence, Time now);
    void note_acks(const PacketHeader& header);
    void sample_round_trip(Duration sample);
    void sample_loss(Duration patience);
    void give_up_on_next();
    void report(PacketReport report);
    [[nodiscard]] bool remembers(Sequence sequence) const noexcept;
    [[nodiscard]] Sent& sent(Sequence sequence) noexcept { return sent_[sequence % history]; }

    Sequence highest_ = -1;
    std::bitset<PacketHeader::max_span> missing_;
    Sequence last_arrival_ = -1;
    Time last_arrival_time_{};
    std::array<Sequence, repeats> oldest_news_{};
    bool owes_ack_ = false;

    Sequence next_ = 0;
    Sequence highest_acked_ = -1;
    Sequence undecided_ = 0;
    Sequence uncounted_ = 0;
    std::uint64_t loss_samples_ = 0;
    std::vector<Sent> sent_;
    std::vector<PacketReport> reports_;
    std::vector<PacketReport> taken_;
    PathEstimate path_;
};

} // namespace timewarp::detail
