#pragma once

#include "sync/link.hpp"
#include "sync/liveness.hpp"

#include <timewarp/net/transport.hpp>

#include <optional>

namespace timewarp::detail::peers {

/// Builds a datagram that starts with a hash of the rest under `key`. That tells whose it is, and that it is
/// whole; it is no defence against somebody who can read the link.
class KeyedDatagram {
public:
    explicit KeyedDatagram(Bytes& buffer);

    [[nodiscard]] BitWriter& out() noexcept { return out_; }
    [[nodiscard]] ByteView finish(std::uint64_t key);

    /// A reader of what follows the hash, or nothing if that was not made with this key.
    [[nodiscard]] static std::optional<BitReader> open(ByteView datagram, std::uint64_t key) noexcept;

private:
    Bytes* buffer_;
    BitWriter out_;
};

/// Why a link ends.
enum class Parting : std::uint8_t { left, lost, kicked, limit_broken, no_room };
void put_parting(BitWriter& out, Parting parting);
[[nodiscard]] Parting get_parting(BitReader& in);

/// What a reliable message between peers, or between a peer and its follower, is.
enum class PeerNote : std::uint8_t { checksum, ask_state, state, relay, start, frames, ready, seated };

/// How a link keeps time.
struct LinkTiming {
    Duration send_interval{};
    Duration interrupted_after{};
    Duration timeout{};
};

/// One end of a link between two peers, or a peer and its follower: packets with an optional body, reliable
/// notes in the room that is left, and a goodbye. The transport must outlive it.
class PeerLink {
public:
    struct Keys {
        std::uint64_t sending = 0;
        std::uint64_t receiving = 0;

        /// For the end called `ours`. No packet is valid in both directions.
        [[nodiscard]] static Keys between(std::uint64_t ours, std::uint64_t theirs) noexcept;
    };

    /// `newest` says that no later packet has arrived.
    using BodyReader = FunctionRef<Reading(BitReader&, bool newest)>;
    using BodyWriter = FunctionRef<void(BitWriter&, std::size_t room_bits)>;

    PeerLink(Transport& transport, const Address& address, Keys keys, const LinkTiming& timing, Time now);

    /// False if the datagram is not of this link. The link follows its newest packet to another address.
    bool receive(const Datagram& datagram, Time now, BodyReader read_body);
    /// The same for a link whose packets have no body.
    bool receive(const Datagram& datagram, Time now);

    /// Gives `take` each note that has arrived. If it returns false, the link is broken.
    void take_notes(FunctionRef<bool(PeerNote, BitReader&)> take);
    /// Queues a note. If there is no room for it, the link is broken.
    void post(Lane lane, PeerNote note, Link::Body body);

    /// Learns what became of our packets. Call it once an update, after all that has arrived.
    [[nodiscard]] Liveness::Change update(Time now);

    /// Whether a packet is wanted even if there is no news, to carry acknowledgements and notes.
    [[nodiscard]] bool overdue(Time now) const noexcept { return overdue(last_sent_, now); }
    /// The same, counting only packets with a body, so that a long transfer cannot hold those back.
    [[nodiscard]] bool body_overdue(Time now) const noexcept { return overdue(last_body_, now); }
    void send(Time now, BodyWriter write_body);
    /// Sends packets without a body, as far as they are overdue or notes call for them.
    void flush(Time now);
    void say_goodbye(Parting why);

    /// Set once the other end has said goodbye, or the link is broken.
    [[nodiscard]] std::optional<Parting> parting() const noexcept { return parting_; }
    [[nodiscard]] Duration silence(Time now) const noexcept { return now - heard_; }
    /// parting(), or else `lost` after the timing's silence.
    [[nodiscard]] std::optional<Parting> end(Time now) const noexcept;
    [[nodiscard]] bool ever_heard() const noexcept { return received.datagrams > 0; }
    [[nodiscard]] bool interrupted() const noexcept { return liveness_.interrupted(); }

    [[nodiscard]] const Address& address() const noexcept { return address_; }
    [[nodiscard]] const PathEstimate& path() const noexcept { return link_.acks.path(); }
    [[nodiscard]] const BulkChannel& bulk() const noexcept { return link_.bulk; }

    Traffic sent{};
    Traffic received{};
    std::uint64_t malformed = 0;

private:
    [[nodiscard]] Reading read_packet(BitReader& in, const Address& from, Time now, BodyReader read_body);
    [[nodiscard]] bool overdue(std::optional<Time> last, Time now) const noexcept;
    void send_packet(Time now, const BodyWriter* write_body);
    void transmit(ByteView bytes);

    Transport* transport_;
    Address address_;
    Keys keys_;
    LinkTiming timing_;
    Link link_;
    Liveness liveness_;
    Time heard_;
    std::optional<Time> last_sent_;
    std::optional<Time> last_body_;
    std::optional<Parting> parting_;
    Bytes buffer_;
};

} // namespace timewarp::detail::peers
