#include "sync/link.hpp"

namespace timewarp::detail {
namespace {

/// A larger buffer is given back once its note is queued.
constexpr std::size_t kept_bytes = 64 << 10;

} // namespace

Status Link::send(Lane lane, Note note, Body body) {
    note_.clear();
    BitWriter out(note_);
    out.set_limit(lane == Lane::bulk ? bulk.max_message() : prompt.max_message());
    put_note(out, note);
    body(out);
    const std::uint64_t delivered = bulk_delivered();
    const Status status = !out.ok()            ? Status::malformed
                          : out.overfull()     ? Status::too_large
                          : lane == Lane::bulk ? bulk.send(out.finish())
                                               : prompt.send(out.finish());
    bulk_queued_ = delivered + bulk.queued_bytes();
    if (note_.capacity() > kept_bytes) note_ = Bytes();
    return status;
}

bool Link::receive(FunctionRef<bool(Note, BitReader&)> take) {
    const auto drain = [&](auto& channel) {
        while (const std::optional<ByteView> bytes = channel.receive()) {
            BitReader in(*bytes, Floats::finite);
            const Note note = get_note(in);
            if (!in.ok() || !take(note, in)) return false;
        }
        return !channel.broken();
    };
    return drain(bulk) && drain(prompt);
}

void Link::update(Time now, FunctionRef<void(Sequence)> on_ack) {
    for (const PacketReport& report : acks.take_reports(now)) {
        prompt.on_report(report);
        bulk.on_report(report);
        if (report.acked) on_ack(report.sequence);
    }
    bulk.update(now, acks.path());
}

} // namespace timewarp::detail
