#include "sync/frame_sender.hpp"

#include "sync/protocol.hpp"

namespace timewarp::detail {

void FrameSender::write(BitWriter& out, std::size_t end_bits, Sequence sequence, FrameLog& log,
                        const Audience& audience, FrameLog::Waiting waiting, Spill spill) {
    if (delivered_ < log.oldest() - 1) {
        delivered_ = (delivered_ < 0 ? log.newest() : log.oldest()) - 1;
        before_ = Before::abandoned;
    }
    const std::size_t start = out.bit_count();
    log.write_run(out, delivered_ + 1, before_, audience, waiting);
    if (out.bit_count() <= end_bits) {
        if (delivered_ < log.newest()) last_frames_.claim(sequence) = log.newest();
        return;
    }

    // A message may be long on its way, so it leans on nothing that the reader could forget meanwhile.
    const auto nothing = [](Frame, Player) -> const PlayerInput* { return nullptr; };
    const Before before = std::max(before_, Before::under_way);
    Audience in_full = audience;
    in_full.as_sent_since = INT64_MAX;
    const bool queued = spill([&](BitWriter& message) {
        put_frame(message, log.newest());
        log.write_run(message, delivered_ + 1, before, in_full, nothing);
    });
    delivered_ = log.newest();
    before_ = queued ? Before::under_way : Before::abandoned;
    out.truncate(start);
    log.write_run(out, delivered_ + 1, before_, in_full, nothing);
}

void FrameSender::on_ack(Sequence sequence) noexcept {
    const Frame* last = last_frames_.find(sequence);
    if (last == nullptr || *last <= delivered_) return;
    delivered_ = *last;
    before_ = Before::acknowledged;
}

} // namespace timewarp::detail
