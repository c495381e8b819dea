#include "secure/token_format.hpp"

#include "net/wire.hpp"
#include "secure/packet.hpp"

#include <timewarp/base/detail/scope_exit.hpp>

#include <algorithm>

namespace timewarp::detail {
namespace {

constexpr std::uint64_t ipv4_type = 1;
constexpr std::uint64_t ipv6_type = 2;

using PrivateBytes = std::array<std::byte, Request::sealed_bytes - tag_bytes>;

/// IPv6 goes as eight little-endian groups, so each pair of octets is swapped.
void write_address(WireWriter& out, const Address& address) {
    const bool ipv6 = address.kind() == Address::Kind::ipv6;
    out.put(ipv6 ? ipv6_type : ipv4_type, 1);
    for (std::size_t i = 0; i < (ipv6 ? 16 : 4); ++i) out.put(address.octets()[ipv6 ? i ^ 1 : i], 1);
    out.put(address.port(), 2);
}

std::optional<Address> read_address(WireReader& in) {
    const std::uint64_t type = in.get(1);
    if (type != ipv4_type && type != ipv6_type) return std::nullopt;
    const bool ipv6 = type == ipv6_type;
    std::array<std::uint8_t, 16> octets{};
    for (std::size_t i = 0; i < (ipv6 ? 16 : 4); ++i)
        octets[ipv6 ? i ^ 1 : i] = static_cast<std::uint8_t>(in.get(1));
    const auto port = static_cast<std::uint16_t>(in.get(2));
    return ipv6 ? Address::ipv6(octets, port)
                : Address::ipv4({octets[0], octets[1], octets[2], octets[3]}, port);
}

Key read_key(WireReader& in) {
    std::array<std::byte, Key::size> bytes{};
    const ScopeExit forget([&] { wipe(bytes); });
    in.get(bytes);
    return Key(bytes);
}

void write_terms(WireWriter& out, const Terms& terms) {
    out.put(static_cast<std::uint32_t>(terms.timeout_seconds), 4).put(terms.servers.size(), 4);
    for (const Address& server : terms.servers) write_address(out, server);
    out.put(terms.client_to_server.bytes()).put(terms.server_to_client.bytes());
}

bool read_terms(WireReader& in, Terms& terms) {
    terms.timeout_seconds = static_cast<std::int32_t>(in.get(4));
    const std::uint64_t count = in.get(4);
    if (count < 1 || count > max_token_servers) return false;
    while (terms.servers.size() < count) {
        const auto server = read_address(in);
        if (!server) return false;
        terms.servers.push_back(*server);
    }
    terms.client_to_server = read_key(in);
    terms.server_to_client = read_key(in);
    return true;
}

bool read_version(WireReader& in) {
    return std::ranges::equal(in.take(version_info().size()), version_info());
}

/// A token and a request both end their header this way.
void read_sealed_part(WireReader& in, Request& request) {
    request.expires = in.get(8);
    in.get(request.nonce);
    request.sealed = in.take(Request::sealed_bytes);
}

auto associated_data(std::uint64_t protocol_id, std::uint64_t expires) {
    std::array<std::byte, 13 + 8 + 8> data{};
    WireWriter(data).put(version_info()).put(protocol_id, 8).put(expires, 8);
    return data;
}

} // namespace

Duration Terms::timeout() const noexcept {
    return timeout_seconds > 0 ? Duration(std::chrono::seconds(timeout_seconds)) : Duration::max();
}

std::optional<Request> Request::parse(ByteView datagram) {
    WireReader in(datagram.subspan(1));
    if (!read_version(in)) return std::nullopt;
    Request request{.protocol_id = in.get(8)};
    read_sealed_part(in, request);
    return request;
}

std::array<std::byte, Request::size> Request::to_datagram() const {
    std::array<std::byte, size> datagram{};
    WireWriter(datagram).put(0, 1).put(associated_data(protocol_id, expires)).put(nonce).put(sealed);
    return datagram;
}

std::optional<PrivateToken> Request::open(const Key& key) const {
    PrivateBytes plain{};
    if (!unseal(plain, sealed, associated_data(protocol_id, expires), nonce, key)) return std::nullopt;
    const ScopeExit forget([&] { wipe(plain); });

    WireReader in(plain);
    PrivateToken token{.client = in.get(8)};
    if (!read_terms(in, token.terms)) return std::nullopt;
    in.get(token.user_data);
    return token;
}

Tag Request::tag() const {
    Tag tag{};
    WireReader(sealed.last(tag_bytes)).get(tag);
    return tag;
}

Result<PublicToken> PublicToken::parse(ByteView token) {
    WireReader in(token);
    if (!read_version(in))
        return Failure{"not a netcode 1.02 token: it does not start with \"NETCODE 1.02\""};
    PublicToken parsed;
    parsed.request.protocol_id = in.get(8);
    parsed.created = in.get(8);
    read_sealed_part(in, parsed.request);
    if (!read_terms(in, parsed.terms)) return Failure{"the token does not list 1 to 32 IPv4 or IPv6 servers"};
    return parsed;
}

Bytes write_token(const Key& key, const TokenOptions& options, std::uint64_t created, std::uint64_t expires) {
    const Terms terms{static_cast<std::int32_t>(options.timeout.count()), options.servers, Key::generate(),
                      Key::generate()};
    PrivateBytes plain{};
    const ScopeExit forget([&] { wipe(plain); });
    WireWriter secret(plain);
    write_terms(secret.put(options.client_id, 8), terms);
    secret.put(padded_user_data(options.user_data));

    LongNonce nonce{};
    fill_random(nonce);
    Bytes token(ConnectToken::size);
    WireWriter out(token);
    out.put(version_info()).put(options.protocol_id, 8).put(created, 8).put(expires, 8).put(nonce);
    seal(out.extend(Request::sealed_bytes), plain, associated_data(options.protocol_id, expires), nonce, key);
    write_terms(out, terms);
    return token;
}

Transport& with_room_for_requests(Transport& transport) {
    if (transport.max_datagram() < Request::size)
        fail("A secure host needs a transport whose max_datagram() is at least 1078.");
    return transport;
}

std::uint64_t unix_seconds(UnixTime time) noexcept {
    return std::max<std::int64_t>(0,
                                  std::chrono::floor<std::chrono::seconds>(time.time_since_epoch()).count());
}

bool is_nameable(const Address& address) noexcept {
    return address.is_ip() && address.port() != 0 && address.scope() == 0 &&
           address.octets() != Address().octets();
}

} // namespace timewarp::detail
