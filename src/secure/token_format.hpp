#pragma once

#include "net/basic_host.hpp"
#include "secure/crypto.hpp"

#include <timewarp/secure/connect_token.hpp>

// The connect token of netcode 1.02, and the request in which its sealed part reaches a server.

namespace timewarp::detail {

inline constexpr std::size_t max_token_servers = 32;

/// What a token tells both the client and the server.
struct Terms {
    std::int32_t timeout_seconds = 0;
    std::vector<Address> servers{};
    Key client_to_server = zero_key();
    Key server_to_client = zero_key();

    /// Duration::max() where the token turns the timeout off.
    [[nodiscard]] Duration timeout() const noexcept;
};

/// The part that only a holder of the key can read.
struct PrivateToken {
    ClientId client = 0;
    Terms terms{};
    UserData user_data{};
};

/// What a client shows to a server.
struct Request {
    static constexpr std::size_t sealed_bytes = 1024;
    static constexpr std::size_t size = 1078;

    std::uint64_t protocol_id = 0;
    std::uint64_t expires = 0; ///< Seconds since 1970.
    LongNonce nonce{};
    ByteView sealed;

    /// From a datagram of `size` bytes, into which `sealed` then points. Nothing for another version.
    [[nodiscard]] static std::optional<Request> parse(ByteView datagram);
    [[nodiscard]] std::array<std::byte, size> to_datagram() const;

    /// Nothing unless it was sealed with `key`, is unaltered, and is well formed.
    [[nodiscard]] std::optional<PrivateToken> open(const Key& key) const;
    /// What tells one token from another.
    [[nodiscard]] Tag tag() const;
};

/// The part that the client reads.
struct PublicToken {
    std::uint64_t created = 0; ///< Seconds since 1970.
    Request request{};
    Terms terms{};

    /// From ConnectToken::size bytes, into which the request then points.
    static Result<PublicToken> parse(ByteView token);
};

/// A token with fresh keys, from options that have been checked.
[[nodiscard]] Bytes write_token(const Key& key, const TokenOptions& options, std::uint64_t created,
                                std::uint64_t expires);

/// Gives back a transport that can carry a request. Any other is misuse.
Transport& with_room_for_requests(Transport& transport);

/// Seconds since 1970, or 0 before then.
[[nodiscard]] std::uint64_t unix_seconds(UnixTime time) noexcept;

/// Whether a token can send a client there: an IP address that is not a wildcard, with a port.
[[nodiscard]] bool is_nameable(const Address& address) noexcept;

} // namespace timewarp::detail
