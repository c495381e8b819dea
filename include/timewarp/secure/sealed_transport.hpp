#pragma once

#include <timewarp/net/transport.hpp>
#include <timewarp/secure/key.hpp>

#include <cstdint>
#include <memory>

namespace timewarp {

/// What a SealedTransport dropped.
struct SealStats {
    std::uint64_t unopened = 0; ///< Junk, altered, or sealed with another key or for somebody else.
    std::uint64_t replayed = 0; ///< Came before, or too old to tell.
};

/// Encrypts another transport's datagrams among peers who share a key, adding 18 to 20 bytes to each.
/// Nobody without the key can read, forge or replay one, even to a peer that has restarted.
///
/// The first send to an address agrees a fresh key with it, which takes a round trip. Until then the newest
/// datagram waits and older ones are lost.
class SealedTransport final : public Transport {
public:
    /// Keys are kept for this many addresses. A new one displaces the one that was used longest ago.
    static constexpr std::size_t max_peers = 256;

    /// `inner` must outlive this, and its stats() give the bytes on the wire.
    SealedTransport(Transport& inner, const Key& key);
    SealedTransport(SealedTransport&&) noexcept;
    SealedTransport& operator=(SealedTransport&&) noexcept;
    ~SealedTransport() override;

    [[nodiscard]] Address local_address() const override;
    /// That of `inner`, less room for the seal.
    [[nodiscard]] std::size_t max_datagram() const override;
    /// Counts since it was made.
    [[nodiscard]] const SealStats& seal_stats() const noexcept;

private:
    bool try_send(const Address& to, ByteView bytes) override;
    Arrival try_receive(std::span<std::byte> buffer) override;

    class Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace timewarp
