#include "net/wire.hpp"
#include "secure/packet.hpp"

#include <timewarp/secure/sealed_transport.hpp>

#include <algorithm>
#include <unordered_map>

// Each direction has a key of its own, which its sender asks for:
//
//   hello    ->   the sender's fresh nonce
//   welcome  <-   with the receiver's next serial number, and a cookie that only the receiver can make
//   confirm  ->   the same again, before each datagram until...
//   ready    <-   the receiver has the key, which is derived from all of those
//
// A receiver keeps nothing until a confirm, and never goes back to a lower serial number. So recorded
// handshakes can neither bring back an old key nor displace a live one.

namespace timewarp {
namespace detail {

/// What the steps of one handshake agree on.
struct Offer {
    std::uint64_t sender = 0; ///< Which transport said hello, so that none is fooled by its own echo.
    Tag nonce{};
    std::uint64_t serial = 0;
    Tag cookie{};

    friend bool operator==(const Offer&, const Offer&) = default;
};

} // namespace detail

namespace {

using namespace detail;

/// The first byte of all that is not a sealed packet.
enum class Step : std::uint8_t { hello = 1, welcome, confirm, ready, no_key };

using Message = std::array<std::byte, 1 + 2 * (8 + tag_bytes) + tag_bytes>;

Message write_message(Step step, const Offer& offer, const Key& key) {
    Message message{};
    WireWriter out(message);
    out.put(static_cast<std::uint8_t>(step), 1)
        .put(offer.sender, 8)
        .put(offer.nonce)
        .put(offer.serial, 8)
        .put(offer.cookie);
    out.put(tag_of(out.written(), key));
    return message;
}

std::optional<Offer> read_message(ByteView message, const Key& key) {
    if (message.size() != sizeof(Message)) return std::nullopt;
    WireReader in(message.subspan(1));
    Offer offer;
    Tag tag{};
    offer.sender = in.get(8);
    in.get(offer.nonce);
    offer.serial = in.get(8);
    in.get(offer.cookie);
    in.get(tag);
    if (!same_tag(tag, tag_of(message.first(message.size() - tag_bytes), key))) return std::nullopt;
    return offer;
}

} // namespace

class SealedTransport::Impl {
    struct Peer {
        std::uint64_t last_used = 0;

        std::optional<Offer> hello;       ///< Ours, until it is answered.
        std::optional<Offer> unconfirmed; ///< The welcome, until the peer is ready.
        std::optional<PacketSealer> sealer;
        Bytes waiting;

        std::uint64_t serial = 0; ///< That of the opener's key. No lower one is taken.
        std::optional<PacketOpener> opener;
    };

public:
    Impl(Transport& transport, const Key& key) : inner(transport), key_(key) {}

    bool send(const Address& to, ByteView bytes) {
        Peer& peer = peer_at(to);
        if (!peer.sealer) {
            ask_for_key(peer);
            peer.waiting.assign(bytes.begin(), bytes.end());
            return say(Step::hello, *peer.hello, to);
        }
        if (peer.hello) say(Step::hello, *peer.hello, to);
        if (peer.unconfirmed) say(Step::confirm, *peer.unconfirmed, to);
        return inner.send(to, peer.sealer->seal(sealed_, PacketType::payload, bytes));
    }

    /// The size of what the datagram held for the caller, now in `buffer`; or 0.
    std::size_t take(const Datagram& datagram, std::span<std::byte> buffer) {
        const auto step = static_cast<Step>(datagram.bytes.front());
        if (const auto packet = Packet::parse(datagram.bytes);
            packet && packet->type == PacketType::payload) {
            return open(*packet, datagram.from, buffer);
        }
        if (step == Step::no_key && datagram.bytes.size() == 1) {
            // Anyone could have sent this, so the old key serves until there is a new one.
            if (Peer* peer = find(datagram.from)) ask_for_key(*peer);
        } else if (const auto offer = read_message(datagram.bytes, key_)) {
            if (offer->sender == name_) {
                on_answer(step, *offer, datagram.from);
            } else {
                on_question(step, *offer, datagram.from);
            }
        } else {
            ++stats.unopened;
        }
        return 0;
    }

    Transport& inner;
    SealStats stats;

private:
    std::size_t open(const Packet& packet, const Address& from, std::span<std::byte> buffer) {
        Peer* peer = find(from);
        if (peer == nullptr || !peer->opener) {
            ++stats.unopened;
            inner.send(from, std::array{static_cast<std::byte>(Step::no_key)});
            return 0;
        }
        const auto [junk, body] = peer->opener->open(buffer, packet);
        if (junk) {
            ++(junk == Junk::replayed ? stats.replayed : stats.unopened);
        } else {
            peer->last_used = ++uses_;
        }
        return body.size();
    }

    /// A step of a handshake that the other end began.
    void on_question(Step step, Offer offer, const Address& from) {
        if (step == Step::hello) {
            offer.serial = ++last_serial_;
            offer.cookie = cookie_for(offer, from);
            say(Step::welcome, offer, from);
        } else if (step == Step::confirm && accept(offer, from)) {
            say(Step::ready, offer, from);
        } else {
            ++stats.replayed;
        }
    }

    /// True if the offer's key is the peer's, from now on or already.
    bool accept(const Offer& offer, const Address& from) {
        if (!same_tag(offer.cookie, cookie_for(offer, from))) return false;
        const Peer* known = find(from);
        if (known != nullptr && known->opener && known->serial == offer.serial) return true;
        if (offer.serial <= (known != nullptr ? known->serial : forgotten_serial_)) return false;
        Peer& peer = peer_at(from);
        peer.serial = offer.serial;
        peer.opener.emplace(key_for(offer), 0);
        return true;
    }

    /// A step of a handshake that this end began.
    void on_answer(Step step, const Offer& offer, const Address& from) {
        Peer* peer = find(from);
        if (peer == nullptr) return;
        if (step == Step::ready && peer->unconfirmed == offer) peer->unconfirmed.reset();
        if (step != Step::welcome || !peer->hello || peer->hello->nonce != offer.nonce) return;

        peer->hello.reset();
        peer->unconfirmed = offer;
        peer->sealer.emplace(key_for(offer), 0);
        if (!peer->waiting.empty()) send(from, std::exchange(peer->waiting, {}));
    }

    void ask_for_key(Peer& peer) const {
        if (!peer.hello) fill_random(peer.hello.emplace(Offer{.sender = name_}).nonce);
    }

    bool say(Step step, const Offer& offer, const Address& to) {
        return inner.send(to, write_message(step, offer, key_));
    }

    [[nodiscard]] Key key_for(const Offer& offer) const {
        return derive_key(write_message(Step::ready, offer, key_), key_);
    }

    [[nodiscard]] Tag cookie_for(const Offer& offer, const Address& from) const {
        std::array<std::byte, 64> text{};
        WireWriter out(text);
        out.put(offer.sender, 8).put(offer.nonce).put(offer.serial, 8);
        out.put(std::as_bytes(std::span(from.octets()))).put(from.port(), 2).put(from.scope(), 4);
        return tag_of(out.put(static_cast<std::uint8_t>(from.kind()), 1).written(), cookie_key_);
    }

    Peer* find(const Address& address) {
        const auto found = peers_.find(address);
        return found == peers_.end() ? nullptr : &found->second;
    }

    Peer& peer_at(const Address& address) {
        Peer* peer = find(address);
        if (peer == nullptr) {
            if (peers_.size() == max_peers) forget_least_used();
            peer = &peers_.emplace(address, Peer{.serial = forgotten_serial_}).first->second;
        }
        peer->last_used = ++uses_;
        return *peer;
    }

    void forget_least_used() {
        const auto least =
            std::ranges::min_element(peers_, {}, [](const auto& entry) { return entry.second.last_used; });
        forgotten_serial_ = std::max(forgotten_serial_, least->second.serial);
        peers_.erase(least);
    }

    Key key_;
    Key cookie_key_ = Key::generate();
    std::uint64_t name_ = random_number();
    std::uint64_t last_serial_ = 0;
    std::uint64_t forgotten_serial_ = 0;
    std::uint64_t uses_ = 0;
    std::unordered_map<Address, Peer> peers_;
    DatagramBuffer sealed_{};
};

SealedTransport::SealedTransport(Transport& inner, const Key& key)
    : impl_(std::make_unique<Impl>(inner, key)) {
    if (inner.max_datagram() < sizeof(Message))
        fail("A SealedTransport needs a transport whose max_datagram() is at least 65.");
}

SealedTransport::SealedTransport(SealedTransport&&) noexcept = default;
SealedTransport& SealedTransport::operator=(SealedTransport&&) noexcept = default;
SealedTransport::~SealedTransport() = default;

Address SealedTransport::local_address() const {
    return impl_->inner.local_address();
}

std::size_t SealedTransport::max_datagram() const {
    return std::min(impl_->inner.max_datagram(), max_datagram_bytes) - most_packet_overhead;
}

const SealStats& SealedTransport::seal_stats() const noexcept {
    return impl_->stats;
}

bool SealedTransport::try_send(const Address& to, ByteView bytes) {
    return impl_->send(to, bytes);
}

Transport::Arrival SealedTransport::try_receive(std::span<std::byte> buffer) {
    for (std::size_t skipped = 0; skipped < max_skipped; ++skipped) {
        const auto datagram = impl_->inner.receive();
        if (!datagram) break;
        if (const std::size_t size = impl_->take(*datagram, buffer))
            return {Arrival::Kind::datagram, datagram->from, size};
    }
    return {};
}

} // namespace timewarp
