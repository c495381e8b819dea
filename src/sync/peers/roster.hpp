#pragma once

#include "sync/protocol.hpp"

#include <timewarp/game/frame_inputs.hpp>
#include <timewarp/net/address.hpp>

#include <span>
#include <vector>

/// Who is in a match among peers. Each read() refuses its reader for bad bits.
namespace timewarp::detail::peers {

inline constexpr std::size_t max_members = 8;
inline constexpr int max_seats = 32;
inline constexpr int max_input_delay = 60;
inline constexpr int max_prediction_limit = 120;
/// Of one peer's players in one frame, with their join data. Half as much again, as deltas, still fits a
/// packet.
inline constexpr std::size_t max_frame_input_bytes = 600;
/// The most frames between a peer's admission and its first input.
inline constexpr Frame max_join_lead = 256;
/// No sound peer's inputs or acknowledgements are this far from our last sealed frame.
inline constexpr Frame stream_reach = 512;
static_assert(std::max<Frame>(max_join_lead, max_input_delay + max_prediction_limit + 1) + max_input_delay +
                  max_prediction_limit + 1 <
              stream_reach);

/// A set of players: bit P stands for player P.
using Seats = std::uint32_t;

[[nodiscard]] constexpr Seats seat_of(Player player) noexcept {
    return player >= 0 && player < max_seats ? Seats{1} << player : 0;
}
[[nodiscard]] constexpr Seats first_seats(int count) noexcept {
    return static_cast<Seats>(low_bits(UINT64_MAX, static_cast<unsigned>(count)));
}
[[nodiscard]] Seats seats_of(std::span<const Player> players) noexcept;
[[nodiscard]] std::vector<Player> players_of(Seats seats);

/// Chains a number on to a hash.
[[nodiscard]] std::uint64_t mix(std::uint64_t hash, std::uint64_t number) noexcept;

/// Numbers a match's members in the order of their admission. One who comes back has a new one.
using Serial = std::int64_t;

/// A peer that wants seats.
struct Applicant {
    std::uint64_t nonce = 0;
    Seats seats = 0;
    Address address{};

    void write(BitWriter& out) const;
    [[nodiscard]] static Applicant read(BitReader& in);
};

struct Member {
    Serial serial = 0;
    /// The lineage just after its admission. Links are keyed by it, so that two peers whose histories have
    /// parted can never be taken for each other's partners.
    std::uint64_t key = 0;
    Seats seats = 0;
    Address address{};
    Frame admitted = 0; ///< The frame whose sealing let it in.
    Frame first = 1;    ///< The frame of its first input.
};

/// The members once `frame` has been sealed.
struct Roster {
    Frame frame = 0;
    std::uint64_t lineage = 0; ///< A hash of every admission and departure so far.
    Serial next_serial = 0;
    std::vector<Member> members{}; ///< By serial.

    /// Whether a game of `players` has room for a member with these seats.
    [[nodiscard]] bool has_room(Seats seats, int players) const noexcept;
    /// Lets the applicant in at `frame`.
    const Member& admit(const Applicant& applicant, Frame first);
    void remove(Serial serial);
    [[nodiscard]] const Member* find(Serial serial) const noexcept;

    void write(BitWriter& out) const;
    [[nodiscard]] static Roster read(BitReader& in, int players);
};

} // namespace timewarp::detail::peers
