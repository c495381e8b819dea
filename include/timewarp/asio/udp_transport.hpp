#pragma once

#include <timewarp/base/result.hpp>
#include <timewarp/base/time.hpp>
#include <timewarp/net/transport.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace timewarp {

/// Looks up "HOST:PORT", where HOST is a name, an IPv4 address or an IPv6 address in brackets. A name may
/// block while the system resolves it; of its addresses, the first IPv4 one is preferred.
Result<Address> resolve(std::string_view host_and_port);

/// Where a UdpTransport listens.
struct UdpOptions {
    /// A local address or name. "0.0.0.0" is every IPv4 interface; "::" is every interface of both families.
    std::string bind = "127.0.0.1";
    /// 0 lets the system choose; local_address() tells which.
    std::uint16_t port = 0;
    /// What to ask the system for, so that a burst or a hitch loses nothing.
    std::size_t receive_buffer_bytes = 4 << 20;
};

/// A non-blocking UDP socket, in the target timewarp::asio. Use it from one thread at a time, and do not
/// move it while a host refers to it.
class UdpTransport final : public Transport {
public:
    /// A failure names its cause, such as a port that is in use.
    static Result<UdpTransport> open(const UdpOptions& options = {});

    /// A socket for a client of `remote`, on a port that the system picks. It listens on loopback alone if
    /// that is where `remote` is.
    static Result<UdpTransport> open_for(const Address& remote);

    UdpTransport(UdpTransport&&) noexcept;
    UdpTransport& operator=(UdpTransport&&) noexcept;
    ~UdpTransport() override;

    [[nodiscard]] Address local_address() const override;

    /// What the system granted, which may be less than was asked.
    [[nodiscard]] std::size_t receive_buffer_bytes() const;

    /// Sleeps until there is something to receive (true) or `timeout` has passed (false). With zero or less
    /// it only looks. That is a length and not a moment: `wait(server.next_tick() - now)`.
    bool wait(Duration timeout);

private:
    struct Socket;
    explicit UdpTransport(std::unique_ptr<Socket> socket);

    bool try_send(const Address& to, ByteView bytes) override;
    Arrival try_receive(std::span<std::byte> buffer) override;

    std::unique_ptr<Socket> socket_;
};

} // namespace timewarp
