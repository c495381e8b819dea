#include <timewarp/asio/udp_transport.hpp>

// Boost 1.74's Asio uses std::exchange without including it.
#include <utility>
// Keep this order.
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/udp.hpp>
#include <boost/asio/ip/v6_only.hpp>

#include <charconv>
#include <climits>

namespace timewarp {
namespace {

namespace asio = boost::asio;
using asio::ip::udp;
using boost::system::error_code;

Address to_address(const udp::endpoint& endpoint) {
    if (endpoint.address().is_v4())
        return Address::ipv4(endpoint.address().to_v4().to_bytes(), endpoint.port());
    const asio::ip::address_v6 ip = endpoint.address().to_v6();
    return Address::ipv6(ip.to_bytes(), endpoint.port(), static_cast<std::uint32_t>(ip.scope_id()));
}

/// An IPv6 socket reaches an IPv4 address through its mapped form.
udp::endpoint to_endpoint(const Address& address, bool for_ipv6_socket) {
    const auto& octets = address.octets();
    if (address.kind() == Address::Kind::ipv6)
        return {asio::ip::address_v6(octets, address.scope()), address.port()};
    const asio::ip::address_v4 ip(
        asio::ip::address_v4::bytes_type{octets[0], octets[1], octets[2], octets[3]});
    if (for_ipv6_socket) return {asio::ip::make_address_v6(asio::ip::v4_mapped, ip), address.port()};
    return {ip, address.port()};
}

/// Keeps a message on one line, whatever was typed.
std::string in_quotes(std::string_view text) {
    std::string quoted(1, '"');
    for (const char c : text) quoted += static_cast<unsigned char>(c) < ' ' ? '?' : c;
    return quoted += '"';
}

Result<Address> look_up(std::string_view host, std::uint16_t port) {
    if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
    if (host.empty()) return Failure{"the host is empty; give a name or an address such as 127.0.0.1"};

    error_code error;
    const asio::ip::address literal = asio::ip::make_address(std::string(host), error);
    if (!error) return to_address({literal, port});
    // The system would read "127.1" or "1.2.3.010" as some other address.
    if (host.find_first_not_of("0123456789.") == std::string_view::npos ||
        host.find(':') != std::string_view::npos) {
        return Failure{in_quotes(host) + " is not a valid IP address"};
    }

    asio::io_context context;
    const auto found =
        udp::resolver(context).resolve(std::string(host), "0", udp::resolver::numeric_service, error);
    if (error || found.empty())
        return Failure{"cannot find the host " + in_quotes(host) + ": " + error.message()};
    for (const auto& entry : found) {
        if (entry.endpoint().address().is_v4()) return to_address({entry.endpoint().address(), port});
    }
    return to_address({found.begin()->endpoint().address(), port});
}

Failure cannot_listen(const Address& address, const error_code& error) {
    std::string cause = error.message();
    if (error == asio::error::address_in_use) cause = "the port is already in use";
    if (error == asio::error::access_denied) cause = "permission denied; ports below 1024 need privileges";
    if (error == asio::error::address_family_not_supported) cause = "this machine has no IPv6";
    if (error == boost::system::errc::address_not_available) cause = "that is not an address of this machine";
    return {"cannot listen on " + to_string(address) + ": " + cause};
}

} // namespace

Result<Address> resolve(std::string_view host_and_port) {
    const std::size_t colon = host_and_port.rfind(':');
    if (colon == std::string_view::npos || host_and_port.ends_with(']')) {
        return Failure{in_quotes(host_and_port) + " has no port; write HOST:PORT, such as 127.0.0.1:7777"};
    }
    const std::string_view host = host_and_port.substr(0, colon);
    if (host.find(':') != std::string_view::npos && !host.starts_with('[')) {
        return Failure{in_quotes(host_and_port) +
                       " is not HOST:PORT; an IPv6 address goes in brackets, as in [::1]:7777"};
    }

    std::uint16_t port = 0;
    const char* const end = host_and_port.data() + host_and_port.size();
    const auto [stop, error] = std::from_chars(host_and_port.data() + colon + 1, end, port);
    if (error != std::errc{} || stop != end || port == 0) {
        return Failure{"the port in " + in_quotes(host_and_port) + " is not a number from 1 to 65535"};
    }
    return look_up(host, port);
}

struct UdpTransport::Socket {
    asio::io_context context{1};
    udp::socket socket{context};
    Address local;

    error_code listen(const udp::endpoint& endpoint, std::size_t buffer_bytes) {
        error_code error;
        if (socket.open(endpoint.protocol(), error)) return error;
        if (endpoint.address().is_v6() && socket.set_option(asio::ip::v6_only(false), error)) return error;
        // Linux grants what it can; other systems refuse what is too much.
        auto bytes = static_cast<int>(std::min<std::size_t>(buffer_bytes, INT_MAX / 2));
        while (bytes > 0 && socket.set_option(udp::socket::receive_buffer_size(bytes), error)) bytes /= 2;
        if (socket.non_blocking(true, error) || socket.bind(endpoint, error)) return error;
        local = to_address(socket.local_endpoint(error));
        return error;
    }
};

Result<UdpTransport> UdpTransport::open(const UdpOptions& options) {
    const auto address = look_up(options.bind, options.port);
    if (!address) return Failure{address.error()};
    std::unique_ptr<Socket> socket;
    try {
        socket = std::make_unique<Socket>();
    } catch (
        const boost::system::system_error& failure) { // Asio's own descriptors have no other way to fail.
        return cannot_listen(*address, failure.code());
    }
    if (const error_code error = socket->listen(to_endpoint(*address, false), options.receive_buffer_bytes)) {
        return cannot_listen(*address, error);
    }
    return UdpTransport(std::move(socket));
}

Result<UdpTransport> UdpTransport::open_for(const Address& remote) {
    if (!remote.is_ip())
        return Failure{"UDP cannot reach " + to_string(remote) + ", which is not an IP address"};
    const asio::ip::address ip = to_endpoint(remote, false).address();
    if (ip.is_unspecified()) {
        return Failure{to_string(remote) +
                       " is an address to listen on; connect to one of the server's own, such as 127.0.0.1"};
    }
    if (ip.is_loopback()) return open({.bind = ip.is_v4() ? "127.0.0.1" : "::1"});
    return open({.bind = ip.is_v4() ? "0.0.0.0" : "::"});
}

UdpTransport::UdpTransport(std::unique_ptr<Socket> socket) : socket_(std::move(socket)) {}
UdpTransport::UdpTransport(UdpTransport&&) noexcept = default;
UdpTransport& UdpTransport::operator=(UdpTransport&&) noexcept = default;
UdpTransport::~UdpTransport() = default;

Address UdpTransport::local_address() const {
    return socket_->local;
}

std::size_t UdpTransport::receive_buffer_bytes() const {
    udp::socket::receive_buffer_size size;
    error_code error;
    return socket_->socket.get_option(size, error) ? 0 : static_cast<std::size_t>(size.value());
}

bool UdpTransport::wait(Duration timeout) {
    bool ready = false;
    socket_->socket.async_wait(udp::socket::wait_read, [&](const error_code& error) { ready = !error; });
    socket_->context.restart();
    socket_->context.poll();
    if (!ready) socket_->context.run_for(std::min<Duration>(timeout, std::chrono::hours(24)));
    if (!ready) {
        socket_->socket.cancel();
        socket_->context.run();
    }
    return ready;
}

bool UdpTransport::try_send(const Address& to, ByteView bytes) {
    if (!to.is_ip()) return false;
    const udp::endpoint endpoint = to_endpoint(to, socket_->local.kind() == Address::Kind::ipv6);
    error_code error;
    socket_->socket.send_to(asio::buffer(bytes.data(), bytes.size()), endpoint, 0, error);
    return !error;
}

Transport::Arrival UdpTransport::try_receive(std::span<std::byte> buffer) {
    udp::endpoint from;
    error_code error;
    const std::size_t size =
        socket_->socket.receive_from(asio::buffer(buffer.data(), buffer.size()), from, 0, error);
    if (error == asio::error::would_block || error == asio::error::try_again) return {};
    if (error == asio::error::message_size) return {.kind = Arrival::Kind::datagram, .size = buffer.size()};
    if (error) return {.kind = Arrival::Kind::error};
    return {Arrival::Kind::datagram, to_address(from), size};
}

} // namespace timewarp
