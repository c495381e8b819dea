#include "secure/packet.hpp"

#include "net/wire.hpp"

#include <bit>

namespace timewarp::detail {
namespace {

constexpr char version[] = "NETCODE 1.02";

auto associated_data(std::uint64_t protocol_id, std::byte prefix) {
    std::array<std::byte, sizeof version + 8 + 1> data{};
    WireWriter(data).put(version_info()).put(protocol_id, 8).put(std::to_integer<std::uint64_t>(prefix), 1);
    return data;
}

bool suits(PacketType type, std::size_t body_size) {
    switch (type) {
    case PacketType::request: break;
    case PacketType::denied:
    case PacketType::disconnect: return body_size == 0;
    case PacketType::challenge:
    case PacketType::response: return body_size == sizeof(Challenge);
    case PacketType::keep_alive: return body_size == sizeof(KeepAlive);
    case PacketType::payload: return body_size > 0;
    }
    return false;
}

} // namespace

ByteView version_info() noexcept {
    return std::as_bytes(std::span(version));
}

PacketType packet_type_of(Carried carried) noexcept {
    if (carried == Carried::payload) return PacketType::payload;
    return carried == Carried::keep_alive ? PacketType::keep_alive : PacketType::disconnect;
}

Carried Packet::carried() const noexcept {
    if (type == PacketType::payload) return Carried::payload;
    return type == PacketType::keep_alive ? Carried::keep_alive : Carried::goodbye;
}

std::optional<Packet> Packet::parse(ByteView datagram) noexcept {
    WireReader in(datagram);
    const std::uint64_t prefix = in.get(1);
    const auto type = static_cast<PacketType>(prefix & 0xf);
    const auto sequence_bytes = static_cast<std::size_t>(prefix >> 4);
    if (sequence_bytes < 1 || sequence_bytes > 8) return std::nullopt;

    const std::uint64_t sequence = in.get(sequence_bytes);
    if (in.rest().size() < tag_bytes || !suits(type, in.rest().size() - tag_bytes)) return std::nullopt;
    return Packet{type, datagram.front(), sequence, in.rest()};
}

ByteView PacketSealer::seal(DatagramBuffer& buffer, PacketType type, ByteView body) {
    const std::uint64_t sequence = next_++;
    const std::size_t sequence_bytes = (static_cast<std::size_t>(std::bit_width(sequence | 1)) + 7) / 8;
    WireWriter out(buffer);
    out.put(sequence_bytes << 4 | static_cast<std::size_t>(type), 1).put(sequence, sequence_bytes);
    detail::seal(out.extend(body.size() + tag_bytes), body, associated_data(protocol_id_, buffer[0]),
                 sequence, key_);
    return out.written();
}

PacketOpener::Opened PacketOpener::open(std::span<std::byte> buffer, const Packet& packet) {
    const bool once_only = packet.type >= PacketType::keep_alive;
    if (once_only && is_replay(packet.sequence)) return {.junk = Junk::replayed};
    const auto body =
        unseal(buffer, packet.sealed, associated_data(protocol_id_, packet.prefix), packet.sequence, key_);
    if (!body) return {.junk = Junk::corrupt};
    if (once_only) remember(packet.sequence);
    return {.body = *body};
}

bool PacketOpener::is_replay(std::uint64_t sequence) const noexcept {
    if (sequence > newest_) return false;
    return newest_ - sequence >= replay_window || seen_[static_cast<std::size_t>(newest_ - sequence)];
}

void PacketOpener::remember(std::uint64_t sequence) noexcept {
    if (sequence > newest_) {
        seen_ <<= static_cast<std::size_t>(std::min<std::uint64_t>(sequence - newest_, replay_window));
        newest_ = sequence;
    }
    seen_[static_cast<std::size_t>(newest_ - sequence)] = true;
}

} // namespace timewarp::detail
