#pragma once

#include <timewarp/net/host.hpp>
#include <timewarp/secure/connect_token.hpp>

#include <functional>
#include <memory>
#include <vector>

/// @file
/// Encrypted hosts that speak netcode 1.02, in the target timewarp::secure. They add 18 to 20 bytes to a
/// payload, and never deliver one twice. Each `transport` must outlive its host.

namespace timewarp {

/// Tells the calendar's time, such as `[] { return std::chrono::system_clock::now(); }`.
using WallClock = std::function<UnixTime()>;

/// How a server judges tokens.
struct SecureServerOptions {
    HostOptions host = HostOptions(); // With braces, g++ 12 gives callers a false warning.
    /// Required. Called at most once an update.
    WallClock wall_clock{};
    /// A token must name one of these. The default is the transport's own address; if that is not one that
    /// clients can name, such as 0.0.0.0, leaving this empty is Misuse.
    std::vector<Address> public_addresses{};
    /// False admits a token whichever server it names, so it can be spent once at each that shares the key.
    bool check_address = true;
    /// How many unexpired tokens are remembered as used. Past that, those that expire first expire early.
    std::size_t token_history = 4096;
};

/// How a client uses its token, which overrules the `protocol_id` and `timeout` in `host`.
struct SecureClientOptions {
    HostOptions host = HostOptions();
    /// Optional. With it, a server's silence about an expired token is reported as token_expired.
    WallClock wall_clock{};
    /// Where to send in place of the token's addresses: a relay, or an address that is not IP.
    Address via{};
};

/// A server that admits only holders of a token made with `key`, each token once.
[[nodiscard]] std::unique_ptr<Host> make_secure_server(Transport& transport, const Key& key,
                                                       const SecureServerOptions& options);

/// A client that starts to connect at its first update. To connect again, make another with a new token.
[[nodiscard]] std::unique_ptr<Host> make_secure_client(Transport& transport, const ConnectToken& token,
                                                       const SecureClientOptions& options = {});

/// A server for development and LANs, with no key and no clock, reachable at any address that leads to it.
/// It keeps nobody out and nothing secret, and logs a warning that says so.
[[nodiscard]] std::unique_ptr<Host> make_open_server(Transport& transport, const HostOptions& options = {});

/// A client of an open server, which writes its own token. More than user_data_bytes of user data is Misuse.
[[nodiscard]] std::unique_ptr<Host> make_open_client(Transport& transport, const Address& server, ClientId id,
                                                     const HostOptions& options = {},
                                                     ByteView user_data = {});

} // namespace timewarp
