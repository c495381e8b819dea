#pragma once

#include <timewarp/codec/bytes.hpp>
#include <timewarp/net/address.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace timewarp {

/// The most that a datagram holds. It passes any IPv4 or IPv6 path whole.
inline constexpr std::size_t max_datagram_bytes = 1200;

/// What IPv4 and UDP add to a datagram. Every count of bytes includes it.
inline constexpr std::size_t udp_header_bytes = 28;

/// What went one way.
struct Traffic {
    std::uint64_t datagrams = 0;
    std::uint64_t bytes = 0; ///< With udp_header_bytes for each datagram.
    std::size_t largest = 0; ///< The largest datagram, without that header.

    /// Counts one datagram of `size` bytes.
    void add(std::size_t size) noexcept {
        ++datagrams;
        bytes += size + udp_header_bytes;
        if (size > largest) largest = size;
    }

    friend bool operator==(const Traffic&, const Traffic&) = default;
};

/// Counts since a transport was made.
struct TransportStats {
    Traffic sent{};
    Traffic received{};
    std::uint64_t empty = 0;          ///< Arrived with no bytes, and were dropped.
    std::uint64_t oversize = 0;       ///< Arrived with more than max_datagram(), and were dropped.
    std::uint64_t receive_errors = 0; ///< Such as a reset left by a peer that crashed.
    std::uint64_t send_errors = 0;    ///< Datagrams that never left.
};

/// One received datagram. `bytes` is valid until the transport's next receive().
struct Datagram {
    Address from;
    ByteView bytes;
};

/// Carries datagrams, which may be lost, repeated or reordered. Nothing here blocks.
/// To write one, override local_address(), try_send() and try_receive().
class Transport {
public:
    /// One receive() passes over at most this many errors and unfit datagrams, so that it always returns.
    static constexpr std::size_t max_skipped = 4096;

    virtual ~Transport() = default;

    /// Sends from 1 to max_datagram() bytes. False, and counted, if they are known not to have left.
    bool send(const Address& to, ByteView bytes);

    /// The next datagram, or nothing when none waits. Errors and empty or oversize datagrams are counted
    /// and passed over.
    [[nodiscard]] std::optional<Datagram> receive();

    /// Where it listens. That may be a wildcard, such as 0.0.0.0, which others cannot send to.
    [[nodiscard]] virtual Address local_address() const = 0;

    /// At most max_datagram_bytes; less where the transport adds a header of its own.
    [[nodiscard]] virtual std::size_t max_datagram() const { return max_datagram_bytes; }

    [[nodiscard]] const TransportStats& stats() const noexcept { return stats_; }

protected:
    /// What one try_receive() found.
    struct Arrival {
        enum class Kind : std::uint8_t { nothing, datagram, error };
        Kind kind = Kind::nothing;
        Address from{};       ///< For a datagram.
        std::size_t size = 0; ///< How many bytes of the buffer were filled.
    };

    Transport() = default;
    Transport(Transport&&) = default;
    Transport& operator=(Transport&&) = default;

    /// Hands over one datagram, whose size has been checked. False if it could not be.
    virtual bool try_send(const Address& to, ByteView bytes) = 0;

    /// Copies one waiting datagram into `buffer`, cut short if it does not fit. The buffer is longer than
    /// max_datagram(), so one that was cut short is seen to be oversize.
    virtual Arrival try_receive(std::span<std::byte> buffer) = 0;

private:
    std::array<std::byte, max_datagram_bytes + 1> buffer_{};
    TransportStats stats_;
};

} // namespace timewarp
