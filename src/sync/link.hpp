#pragma once

#include "net/bulk_channel.hpp"
#include "sync/protocol.hpp"

#include <timewarp/base/detail/function_ref.hpp>

namespace timewarp::detail {

/// Which of a connection's two reliable streams a note takes. There is no order between them.
enum class Lane : std::uint8_t {
    prompt, ///< In the room that ordinary packets have left.
    bulk,   ///< In packets of its own, paced.
};

/// The reliable side of one connection: its acknowledgements and its two streams of notes.
class Link {
public:
    using Body = FunctionRef<void(BitWriter&)>;

    explicit Link(const BulkOptions& bulk_options = {}) : bulk(bulk_options) { note_.reserve(256); }

    /// Queues a note whose `body` follows its kind. Returns too_large or full if it cannot, and
    /// malformed if `body` refuses its writer.
    [[nodiscard]] Status send(Lane lane, Note note, Body body);

    /// Calls `take` for each note that has arrived, with a reader at its body. Returns false, and the
    /// connection is of no more use, if `take` does or a note is over its lane's limit.
    [[nodiscard]] bool receive(FunctionRef<bool(Note, BitReader&)> take);

    /// Learns what became of our packets, and tells `on_ack` of each that arrived. Call it once an update.
    void update(Time now, FunctionRef<void(Sequence)> on_ack);

    /// The bytes that have ever been queued on the bulk lane. The notes so far have arrived once
    /// bulk_delivered() has reached it.
    [[nodiscard]] std::uint64_t bulk_queued() const noexcept { return bulk_queued_; }
    [[nodiscard]] std::uint64_t bulk_delivered() const noexcept { return bulk_queued_ - bulk.queued_bytes(); }

    Acknowledger acks;
    MessageChannel prompt;
    BulkChannel bulk;

private:
    Bytes note_;
    std::uint64_t bulk_queued_ = 0;
};

} // namespace timewarp::detail
