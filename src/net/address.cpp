#include "net/split_mix.hpp"
#include "net/wire.hpp"

#include <timewarp/net/address.hpp>

#include <algorithm>
#include <charconv>
#include <vector>

namespace timewarp {
namespace {

using Octets = std::vector<std::uint8_t>;
constexpr auto npos = std::string_view::npos;

template <class Number> std::optional<Number> parse_number(std::string_view text, int base = 10) {
    Number value{};
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(end - text.size(), end, value, base);
    if (text.empty() || error != std::errc{} || stop != end) return std::nullopt;
    return value;
}

bool append_ipv4(std::string_view text, Octets& out) {
    for (int left = 3; left >= 0; --left) {
        const std::size_t dot = text.find('.');
        const std::string_view digits = text.substr(0, dot);
        const auto octet = parse_number<std::uint8_t>(digits);
        const bool looks_octal = digits.size() > 1 && digits.front() == '0';
        if (!octet || looks_octal || (dot == npos) != (left == 0)) return false;
        out.push_back(*octet);
        text.remove_prefix(dot + 1);
    }
    return true;
}

bool append_groups(std::string_view text, bool ends_address, Octets& out) {
    if (text.empty()) return true;
    for (;;) {
        const std::size_t colon = text.find(':');
        if (colon == npos && ends_address && text.find('.') != npos) return append_ipv4(text, out);
        const std::string_view digits = text.substr(0, colon);
        const auto group = parse_number<std::uint16_t>(digits, 16);
        if (!group || digits.size() > 4) return false;
        out.push_back(static_cast<std::uint8_t>(*group >> 8));
        out.push_back(static_cast<std::uint8_t>(*group));
        if (colon == npos) return true;
        text.remove_prefix(colon + 1);
    }
}

std::optional<Address> parse_ipv6(std::string_view text, std::uint16_t port) {
    const std::size_t percent = text.find('%');
    const auto scope = parse_number<std::uint32_t>(percent == npos ? "0" : text.substr(percent + 1));
    text = text.substr(0, percent);

    const std::size_t gap = text.find("::");
    Octets head;
    Octets tail;
    if (!scope || !append_groups(text.substr(0, gap), gap == npos, head)) return std::nullopt;
    if (gap != npos && !append_groups(text.substr(gap + 2), true, tail)) return std::nullopt;
    if (gap == npos ? head.size() != 16 : head.size() + tail.size() > 14) return std::nullopt;

    std::array<std::uint8_t, 16> octets{};
    std::ranges::copy(head, octets.begin());
    std::ranges::copy_backward(tail, octets.end());
    return Address::ipv6(octets, port, *scope);
}

/// RFC 5952's form, in which the first longest run of two or more zero groups becomes "::".
std::string ipv6_text(const std::array<std::uint8_t, 16>& octets) {
    const auto group = [&](std::size_t i) { return octets[2 * i] << 8 | octets[2 * i + 1]; };
    std::size_t gap = 8;
    std::size_t gap_length = 1;
    for (std::size_t i = 0, run = 0; i < 8; ++i) {
        run = group(i) == 0 ? run + 1 : 0;
        if (run <= gap_length) continue;
        gap = i + 1 - run;
        gap_length = run;
    }

    std::string text;
    for (std::size_t i = 0; i < 8; ++i) {
        if (i == gap) text += "::";
        if (i >= gap && i < gap + gap_length) continue;
        if (!text.empty() && text.back() != ':') text += ':';
        std::array<char, 4> digits{};
        text.append(digits.data(), std::to_chars(digits.data(), digits.data() + 4, group(i), 16).ptr);
    }
    return text;
}

} // namespace

Address Address::ipv4(std::array<std::uint8_t, 4> octets, std::uint16_t port) noexcept {
    Address address;
    address.kind_ = Kind::ipv4;
    std::ranges::copy(octets, address.octets_.begin());
    address.port_ = port;
    return address;
}

Address Address::ipv6(std::array<std::uint8_t, 16> octets, std::uint16_t port, std::uint32_t scope) noexcept {
    constexpr std::array<std::uint8_t, 12> mapped{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
    if (std::equal(mapped.begin(), mapped.end(), octets.begin())) {
        return ipv4({octets[12], octets[13], octets[14], octets[15]}, port);
    }
    Address address;
    address.kind_ = Kind::ipv6;
    address.octets_ = octets;
    address.port_ = port;
    address.scope_ = scope;
    return address;
}

Address Address::from_id(std::uint64_t id) noexcept {
    Address address;
    address.kind_ = Kind::opaque;
    detail::WireWriter(std::as_writable_bytes(std::span(address.octets_))).put(id, 8);
    return address;
}

std::optional<Address> Address::parse(std::string_view text) {
    const std::size_t colon = text.rfind(':');
    if (colon == npos) return std::nullopt;
    const auto port = parse_number<std::uint16_t>(text.substr(colon + 1));
    if (!port) return std::nullopt;

    const std::string_view host = text.substr(0, colon);
    if (host.starts_with('[') && host.ends_with(']'))
        return parse_ipv6(host.substr(1, host.size() - 2), *port);
    Octets octets;
    if (!append_ipv4(host, octets)) return std::nullopt;
    return ipv4({octets[0], octets[1], octets[2], octets[3]}, *port);
}

std::uint64_t Address::id() const noexcept {
    return detail::WireReader(std::as_bytes(std::span(octets_))).get(8);
}

std::uint64_t Address::hash() const noexcept {
    detail::WireReader in(std::as_bytes(std::span(octets_)));
    const std::uint64_t low = in.get(8);
    const std::uint64_t rest =
        std::uint64_t{scope_} << 32 | std::uint64_t{port_} << 8 | static_cast<unsigned>(kind_);
    return detail::mix_pair(detail::mix_pair(low, in.get(8)), rest);
}

std::string to_string(const Address& address) {
    if (address.kind() == Address::Kind::none) return "nobody";
    std::string text;
    if (address.kind() == Address::Kind::opaque) return text.append("#").append(std::to_string(address.id()));

    if (address.kind() == Address::Kind::ipv4) {
        for (std::size_t i = 0; i < 4; ++i) {
            text.append(std::to_string(address.octets()[i])).append(i < 3 ? "." : "");
        }
    } else {
        text.append("[").append(ipv6_text(address.octets()));
        if (address.scope() != 0) text.append("%").append(std::to_string(address.scope()));
        text.append("]");
    }
    return text.append(":").append(std::to_string(address.port()));
}

} // namespace timewarp
