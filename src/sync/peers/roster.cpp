#include "sync/peers/roster.hpp"

#include <timewarp/codec/detail/hash.hpp>

#include <algorithm>
#include <array>

namespace timewarp::detail::peers {
namespace {

void put_address(BitWriter& out, const Address& address) {
    out.put(static_cast<std::uint64_t>(address.kind()), 2);
    if (address.kind() == Address::Kind::opaque) out.put(address.id(), 64);
    if (!address.is_ip()) return;
    const std::size_t size = address.kind() == Address::Kind::ipv4 ? 4 : 16;
    out.put_bytes(std::as_bytes(std::span(address.octets()).first(size)));
    out.put(address.port(), 16);
}

template <std::size_t Size> std::array<std::uint8_t, Size> get_octets(BitReader& in) {
    std::array<std::uint8_t, Size> octets{};
    in.get_bytes(std::as_writable_bytes(std::span(octets)));
    return octets;
}

Address get_address(BitReader& in) {
    const auto kind = static_cast<Address::Kind>(in.get(2));
    if (kind == Address::Kind::none) return {};
    if (kind == Address::Kind::opaque) return Address::from_id(in.get(64));
    if (kind == Address::Kind::ipv4) {
        const auto octets = get_octets<4>(in);
        return Address::ipv4(octets, static_cast<std::uint16_t>(in.get(16)));
    }
    const auto octets = get_octets<16>(in);
    return Address::ipv6(octets, static_cast<std::uint16_t>(in.get(16)));
}

} // namespace

Seats seats_of(std::span<const Player> players) noexcept {
    Seats seats = 0;
    for (const Player player : players) seats |= seat_of(player);
    return seats;
}

std::vector<Player> players_of(Seats seats) {
    std::vector<Player> players;
    for (; seats != 0; seats &= seats - 1) players.push_back(std::countr_zero(seats));
    return players;
}

std::uint64_t mix(std::uint64_t hash, std::uint64_t number) noexcept {
    std::array<std::byte, 8> bytes{};
    store_little_endian(bytes.data(), number);
    return hash_bytes(bytes, hash);
}

void Applicant::write(BitWriter& out) const {
    out.put(nonce, 64);
    out.put(seats, max_seats);
    put_address(out, address);
}

Applicant Applicant::read(BitReader& in) {
    return {in.get(64), static_cast<Seats>(in.get(max_seats)), get_address(in)};
}

bool Roster::has_room(Seats seats, int players) const noexcept {
    Seats free = first_seats(players);
    for (const Member& member : members) free &= ~member.seats;
    return seats != 0 && (seats & ~free) == 0 && members.size() < max_members;
}

const Member& Roster::admit(const Applicant& applicant, Frame first) {
    lineage = mix(mix(mix(lineage, frame), applicant.nonce), applicant.seats);
    return members.emplace_back(
        Member{next_serial++, lineage, applicant.seats, applicant.address, frame, first});
}

void Roster::remove(Serial serial) {
    lineage = mix(mix(lineage, frame), serial);
    std::erase_if(members, [&](const Member& member) { return member.serial == serial; });
}

const Member* Roster::find(Serial serial) const noexcept {
    const auto found = std::ranges::find(members, serial, &Member::serial);
    return found == members.end() ? nullptr : &*found;
}

void Roster::write(BitWriter& out) const {
    put_frame(out, frame);
    out.put(lineage, 64);
    out.put_varint(next_serial);
    out.put_varint(members.size());
    for (const Member& member : members) {
        out.put_varint(member.serial);
        Applicant{member.key, member.seats, member.address}.write(out);
        put_frame(out, member.admitted);
        out.put_varint(member.first - member.admitted - 1);
    }
}

Roster Roster::read(BitReader& in, int players) {
    Roster roster{get_frame(in), in.get(64), get_count(in, INT32_MAX)};
    for (std::uint64_t left = in.get_varint(max_members); left > 0; --left) {
        const Serial serial = get_count(in, roster.next_serial - 1);
        const auto [key, seats, address] = Applicant::read(in);
        const Frame admitted = get_count(in, roster.frame);
        const Frame first = admitted + 1 + get_count(in, max_join_lead - 1);
        const bool in_order = roster.members.empty() || roster.members.back().serial < serial;
        if (!in_order || !roster.has_room(seats, players)) in.refuse();
        roster.members.push_back({serial, key, seats, address, admitted, first});
    }
    return roster;
}

} // namespace timewarp::detail::peers
