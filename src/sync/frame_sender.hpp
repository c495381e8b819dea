#pragma once

#include "net/acknowledger.hpp"
#include "sync/frame_log.hpp"

namespace timewarp::detail {

/// Tells one reader of every frame in a FrameLog: each packet has all that it has not acknowledged.
class FrameSender {
public:
    /// Sends reliably a message whose body the given function writes. Returns whether it was queued.
    using Spill = FunctionRef<bool(FunctionRef<void(BitWriter&)>)>;

    /// Adds a run that ends at the log's newest frame to packet `sequence`. Frames that would take the packet
    /// past `end_bits` go to `spill` instead. The first call starts the stream at the newest frame.
    void write(BitWriter& out, std::size_t end_bits, Sequence sequence, FrameLog& log,
               const Audience& audience, FrameLog::Waiting waiting, Spill spill);

    void on_ack(Sequence sequence) noexcept;

    /// The frame after which the next run starts, or -1 before the first.
    [[nodiscard]] Frame delivered() const noexcept { return delivered_; }

private:
    Ring<Frame> last_frames_{256}; ///< By packet.
    Frame delivered_ = -1;         ///< What is up to this one needs no sending.
    Before before_ = Before::abandoned;
};

} // namespace timewarp::detail
