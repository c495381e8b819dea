#include "sync/peers/peer_link.hpp"

#include "sync/peers/keying.hpp"
#include "sync/peers/roster.hpp"

namespace timewarp::detail::peers {
namespace {

constexpr std::size_t hash_size = 4;
/// A goodbye is never acknowledged. If all of these are lost, the other end times out.
constexpr int goodbyes = 4;
/// What a body must leave of a packet, so that notes always move.
constexpr std::size_t note_room_bits = 256;

Bytes& with_room_for_hash(Bytes& buffer) {
    buffer.assign(hash_size, std::byte{});
    return buffer;
}

std::array<std::byte, 8> hash_of(ByteView datagram, std::uint64_t key) noexcept {
    std::array<std::byte, 8> hash{};
    store_little_endian(hash.data(), keyed_hash(datagram.subspan(hash_size), key));
    return hash;
}

} // namespace

KeyedDatagram::KeyedDatagram(Bytes& buffer) : buffer_(&buffer), out_(with_room_for_hash(buffer)) {}

ByteView KeyedDatagram::finish(std::uint64_t key) {
    out_.finish();
    std::copy_n(hash_of(*buffer_, key).begin(), hash_size, buffer_->begin());
    return *buffer_;
}

std::optional<BitReader> KeyedDatagram::open(ByteView datagram, std::uint64_t key) noexcept {
    if (datagram.size() <= hash_size) return std::nullopt;
    if (std::memcmp(datagram.data(), hash_of(datagram, key).data(), hash_size) != 0) return std::nullopt;
    return BitReader(datagram.subspan(hash_size), Floats::finite);
}

void put_parting(BitWriter& out, Parting parting) {
    out.put_varint(static_cast<std::uint64_t>(parting));
}

Parting get_parting(BitReader& in) {
    return static_cast<Parting>(in.get_varint(static_cast<std::uint64_t>(Parting::no_room)));
}

PeerLink::Keys PeerLink::Keys::between(std::uint64_t ours, std::uint64_t theirs) noexcept {
    return {mix(ours, theirs), mix(theirs, ours)};
}

PeerLink::PeerLink(Transport& transport, const Address& address, Keys keys, const LinkTiming& timing,
                   Time now)
    : transport_(&transport), address_(address), keys_(keys), timing_(timing),
      liveness_(now, timing.interrupted_after), heard_(now) {
    buffer_.reserve(2 * max_datagram_bytes);
}

bool PeerLink::receive(const Datagram& datagram, Time now, BodyReader read_body) {
    std::optional<BitReader> in = KeyedDatagram::open(datagram.bytes, keys_.receiving);
    if (!in) return false;
    received.add(datagram.bytes.size());
    if (read_packet(*in, datagram.from, now, read_body) == Reading::malformed) ++malformed;
    return true;
}

bool PeerLink::receive(const Datagram& datagram, Time now) {
    return receive(datagram, now, [](BitReader&, bool) { return Reading::malformed; });
}

Reading PeerLink::read_packet(BitReader& in, const Address& from, Time now, BodyReader read_body) {
    if (in.get_bool()) {
        const Parting why = get_parting(in);
        if (!in.at_end()) return Reading::malformed;
        parting_ = parting_.value_or(why);
        return Reading::sound;
    }
    const std::optional<PacketHeader> header = link_.acks.read_header(in);
    if (!header) return Reading::malformed;
    if (!link_.acks.is_fresh(*header)) return Reading::stale;

    const bool newest = header->sequence > link_.acks.highest_received();
    Reading rest = in.get_bool() ? read_body(in, newest) : Reading::sound;
    if (rest == Reading::sound && !(link_.prompt.read(in) && link_.bulk.read(in) && in.at_end())) {
        rest = Reading::malformed;
    }
    // A bad header may be left over from an earlier link with these keys. After a good one there is no
    // excuse.
    if (rest == Reading::malformed) parting_ = parting_.value_or(Parting::limit_broken);
    if (rest != Reading::sound) return rest;
    link_.acks.accept(*header, now);
    liveness_.heard(heard_ = now);
    if (newest) address_ = from;
    return Reading::sound;
}

void PeerLink::take_notes(FunctionRef<bool(PeerNote, BitReader&)> take) {
    if (parting_ == Parting::limit_broken) return;
    const bool sound = link_.receive([&](Note note, BitReader& in) {
        const auto kind = static_cast<PeerNote>(in.get_varint(static_cast<std::uint64_t>(PeerNote::seated)));
        return note == Note::message && in.ok() && take(kind, in) && in.ok();
    });
    if (!sound) parting_ = Parting::limit_broken;
}

void PeerLink::post(Lane lane, PeerNote note, Link::Body body) {
    const Status status = link_.send(lane, Note::message, [&](BitWriter& out) {
        out.put_varint(static_cast<std::uint64_t>(note));
        body(out);
    });
    if (status != Status::ok) parting_ = Parting::limit_broken;
}

Liveness::Change PeerLink::update(Time now) {
    link_.update(now, [](Sequence) {});
    return liveness_.update(now);
}

bool PeerLink::overdue(std::optional<Time> last, Time now) const noexcept {
    return !last || now - *last >= timing_.send_interval * 7 / 4;
}

void PeerLink::send(Time now, BodyWriter write_body) {
    send_packet(now, &write_body);
    last_body_ = now;
}

void PeerLink::flush(Time now) {
    while (overdue(now) || link_.bulk.wants_to_write()) send_packet(now, nullptr);
}

void PeerLink::send_packet(Time now, const BodyWriter* write_body) {
    KeyedDatagram datagram(buffer_);
    BitWriter& out = datagram.out();
    const auto room = [&] { return 8 * (transport_->max_datagram() - hash_size) - out.bit_count(); };
    out.put_bool(false);
    const Sequence sequence = link_.acks.write_header(out, now);
    out.put_bool(write_body != nullptr);
    if (write_body != nullptr) (*write_body)(out, room() - note_room_bits);
    link_.prompt.write(out, room() - 1, sequence);
    link_.bulk.write(out, room(), sequence);
    transmit(datagram.finish(keys_.sending));
    last_sent_ = now;
}

void PeerLink::say_goodbye(Parting why) {
    KeyedDatagram datagram(buffer_);
    datagram.out().put_bool(true);
    put_parting(datagram.out(), why);
    const ByteView bytes = datagram.finish(keys_.sending);
    for (int i = 0; i < goodbyes; ++i) transmit(bytes);
}

void PeerLink::transmit(ByteView bytes) {
    sent.add(bytes.size());
    transport_->send(address_, bytes);
}

std::optional<Parting> PeerLink::end(Time now) const noexcept {
    if (parting_ || silence(now) <= timing_.timeout) return parting_;
    return Parting::lost;
}

} // namespace timewarp::detail::peers
