#pragma once

#include <timewarp/net/host.hpp>

#include <memory>

namespace timewarp {

/// The server end of a host with no encryption, which adds 5 bytes to a payload. It drops damaged and stray
/// datagrams but believes whatever a client says of itself: use it in tests, or over a transport that is
/// already private. `transport` must outlive it.
[[nodiscard]] std::unique_ptr<Host> make_plain_server(Transport& transport, const HostOptions& options = {});

/// The client end, which starts to connect at its first update. It makes one connection: to connect again,
/// make another with the same `id`. More than user_data_bytes of user data is Misuse.
[[nodiscard]] std::unique_ptr<Host> make_plain_client(Transport& transport, const Address& server,
                                                      ClientId id, const HostOptions& options = {},
                                                      ByteView user_data = {});

} // namespace timewarp
