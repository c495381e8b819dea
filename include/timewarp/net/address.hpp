#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace timewarp {

/// Where a Transport sends a datagram: an IP address and port, or a number that only the transport
/// understands. Everything above a transport only copies, compares and hashes addresses.
class Address {
public:
    /// `none` is the default, and `opaque` is from from_id().
    enum class Kind : std::uint8_t { none, ipv4, ipv6, opaque };

    /// Nobody's address.
    Address() = default;

    /// The octets are in the order in which they are written.
    [[nodiscard]] static Address ipv4(std::array<std::uint8_t, 4> octets, std::uint16_t port) noexcept;
    /// An IPv4 address that is mapped into IPv6 becomes that IPv4 address, so the two compare equal.
    /// `scope` is the interface of a link-local address.
    [[nodiscard]] static Address ipv6(std::array<std::uint8_t, 16> octets, std::uint16_t port,
                                      std::uint32_t scope = 0) noexcept;
    /// An address that is not IP, such as a platform's user id or a relay's handle.
    [[nodiscard]] static Address from_id(std::uint64_t id) noexcept;

    /// Reads "192.0.2.1:7777" or "[2001:db8::1]:7777". Names are for resolve(), in timewarp::asio.
    [[nodiscard]] static std::optional<Address> parse(std::string_view text);

    [[nodiscard]] Kind kind() const noexcept { return kind_; }
    [[nodiscard]] bool is_ip() const noexcept { return kind_ == Kind::ipv4 || kind_ == Kind::ipv6; }
    /// In network order. IPv4 uses the first four, and the rest are zero.
    [[nodiscard]] const std::array<std::uint8_t, 16>& octets() const noexcept { return octets_; }
    /// 0 unless is_ip().
    [[nodiscard]] std::uint16_t port() const noexcept { return port_; }
    /// What ipv6() was given, and otherwise 0.
    [[nodiscard]] std::uint32_t scope() const noexcept { return scope_; }
    /// What from_id() was given.
    [[nodiscard]] std::uint64_t id() const noexcept;

    /// The same on every platform.
    [[nodiscard]] std::uint64_t hash() const noexcept;

    friend auto operator<=>(const Address&, const Address&) = default;

private:
    Kind kind_ = Kind::none;
    std::array<std::uint8_t, 16> octets_{};
    std::uint16_t port_ = 0;
    std::uint32_t scope_ = 0;
};

/// The form that Address::parse() reads; "#42" for an opaque address, and "nobody" for none.
[[nodiscard]] std::string to_string(const Address& address);

} // namespace timewarp

/// @cond
template <> struct std::hash<timewarp::Address> {
    std::size_t operator()(const timewarp::Address& address) const noexcept {
        return static_cast<std::size_t>(address.hash());
    }
};
/// @endcond
