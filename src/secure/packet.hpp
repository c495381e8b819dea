#pragma once

#include "net/basic_host.hpp"
#include "secure/crypto.hpp"

#include <bitset>

// The encrypted packets of netcode 1.02: a prefix byte, a sequence number, a sealed body.

namespace timewarp::detail {

/// "NETCODE 1.02" and its terminator.
[[nodiscard]] ByteView version_info() noexcept;

enum class PacketType : std::uint8_t {
    request,
    denied,
    challenge,
    response,
    keep_alive,
    payload,
    disconnect
};

[[nodiscard]] PacketType packet_type_of(Carried carried) noexcept;

/// What a packet adds to its body: with two bytes of sequence number, and with all eight.
inline constexpr std::size_t usual_packet_overhead = 1 + 2 + tag_bytes;
inline constexpr std::size_t most_packet_overhead = 1 + 8 + tag_bytes;

inline constexpr std::size_t challenge_token_bytes = 300;
/// The body of a challenge, which the response repeats: the token's sequence number and the token.
using Challenge = std::array<std::byte, 8 + challenge_token_bytes>;
/// The body of a keep-alive: the client's index and the server's number of slots.
using KeepAlive = std::array<std::byte, 8>;

using DatagramBuffer = std::array<std::byte, max_datagram_bytes>;

/// An encrypted packet whose size suits its type. Nothing in it can be believed until it has been opened.
struct Packet {
    PacketType type = PacketType::payload;
    std::byte prefix{};
    std::uint64_t sequence = 0;
    ByteView sealed;

    [[nodiscard]] static std::optional<Packet> parse(ByteView datagram) noexcept;

    /// For the three types that travel on a connection.
    [[nodiscard]] Carried carried() const noexcept;
    /// The verdict when the sender has no connection. The spare copies of a goodbye always come that late.
    [[nodiscard]] Verdict as_stranger() const noexcept {
        return type == PacketType::disconnect ? Verdict{} : Junk::stranger;
    }
};

/// Seals the packets of one direction, and numbers them so that no nonce is used twice.
class PacketSealer {
public:
    PacketSealer() = default;
    PacketSealer(const Key& key, std::uint64_t protocol_id, std::uint64_t first_sequence = 0)
        : key_(key), protocol_id_(protocol_id), next_(first_sequence) {}

    /// The datagram, in `buffer`. `body` leaves room for most_packet_overhead.
    [[nodiscard]] ByteView seal(DatagramBuffer& buffer, PacketType type, ByteView body);

private:
    Key key_ = zero_key();
    std::uint64_t protocol_id_ = 0;
    std::uint64_t next_ = 0;
};

/// Opens the packets of one direction, and those of a connection only once each.
class PacketOpener {
public:
    /// A packet this far behind the newest is too old to tell from a replay.
    static constexpr std::size_t replay_window = 1024;

    /// The body, or why there is none.
    struct Opened {
        Verdict junk;
        ByteView body;
    };

    PacketOpener() = default;
    PacketOpener(const Key& key, std::uint64_t protocol_id) : key_(key), protocol_id_(protocol_id) {}

    /// The body is put at the start of `buffer`.
    [[nodiscard]] Opened open(std::span<std::byte> buffer, const Packet& packet);

private:
    [[nodiscard]] bool is_replay(std::uint64_t sequence) const noexcept;
    void remember(std::uint64_t sequence) noexcept;

    Key key_ = zero_key();
    std::uint64_t protocol_id_ = 0;
    std::uint64_t newest_ = 0;
    std::bitset<replay_window> seen_; // Bit i is for newest_ - i.
};

} // namespace timewarp::detail
