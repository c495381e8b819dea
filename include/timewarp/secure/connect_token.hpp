#pragma once

#include <timewarp/base/result.hpp>
#include <timewarp/net/host.hpp>
#include <timewarp/secure/key.hpp>

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace timewarp {

/// A moment on the calendar, by which tokens expire.
using UnixTime = std::chrono::system_clock::time_point;

/// What a back end grants to one client.
struct TokenOptions {
    std::uint64_t protocol_id = 0;  ///< The servers' HostOptions::protocol_id.
    ClientId client_id = 0;         ///< Give a player the same one again, to come back to a seat.
    std::vector<Address> servers{}; ///< From 1 to 32 public IP addresses, which the client tries in turn.
    /// How long the token can start a connection. The connection may outlast it.
    std::chrono::seconds lifetime{60};
    /// The silence that ends the connection. A negative one never does, which is for debugging only.
    std::chrono::seconds timeout{10};
    Bytes user_data{}; ///< Up to user_data_bytes, which the server reads and the client cannot.
};

/// A netcode 1.02 connect token: leave for one client to connect once. It holds the connection's keys, so
/// it must reach the client privately, as over HTTPS.
class ConnectToken {
public:
    /// Of bytes().
    static constexpr std::size_t size = 2048;

    /// Fails if an option is outside its stated range.
    static Result<ConnectToken> make(const Key& key, UnixTime now, const TokenOptions& options);

    /// Reads a token from any netcode 1.02 back end: its 2,048 bytes, or their Base64.
    static Result<ConnectToken> parse(ByteView bytes);

    /// Parses the file at `path`. A failure names the file.
    static Result<ConnectToken> load(const std::string& path);

    /// Writes the Base64 to a file that only its owner can read, and gives its size. It replaces another
    /// token or an empty file, and nothing else.
    Result<std::size_t> save(const std::string& path) const;

    /// The standard's 2,048 bytes.
    [[nodiscard]] ByteView bytes() const noexcept { return bytes_; }
    /// One line that parse() reads, as for the body of an HTTPS response.
    [[nodiscard]] std::string to_base64() const;

    [[nodiscard]] std::uint64_t protocol_id() const;
    /// From then on it cannot start a connection.
    [[nodiscard]] std::chrono::sys_seconds expires() const;
    /// In the order in which a client tries them.
    [[nodiscard]] std::vector<Address> servers() const;

private:
    explicit ConnectToken(Bytes bytes) : bytes_(std::move(bytes)) {}

    Bytes bytes_;
};

} // namespace timewarp
