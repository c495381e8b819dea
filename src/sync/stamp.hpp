#pragma once

#include "net/acknowledger.hpp"
#include "sync/ring.hpp"

#include <optional>

namespace timewarp::detail {

/// Where a packet of the server's stands in its match.
struct Stamp {
    Frame frame = 0;
    std::size_t part = 0;           ///< Of that frame's snapshot. Only the first has what follows.
    std::optional<Frame> spare{};   ///< As in LeadReport, once the client has sent inputs.
    std::optional<Frame> dropped{}; ///< The frames that the server has given up, unless the client knows.

    /// `newest` is the latest frame that the reader has had, or -1.
    [[nodiscard]] static Stamp read(BitReader& in, Frame newest);
};

/// The server's half of one client's timing: it watches how early the inputs come, and stamps the packets.
class Stamper {
public:
    /// The client's inputs have come up to `frame`.
    void on_inputs(Frame frame) noexcept { newest_input_ = std::max(newest_input_, frame); }
    /// `frame` has just been run.
    void on_frame(Frame frame) noexcept;

    void write(BitWriter& out, Sequence sequence, Frame frame, std::size_t part, Frame dropped);
    void on_ack(Sequence sequence) noexcept;

    /// How many frames of input are waiting after `frame`; nothing before the first has come.
    [[nodiscard]] std::optional<Frame> spare_after(Frame frame) const noexcept;

private:
    struct Told {
        Frame frame = -1;
        Frame dropped = 0;
    };

    Frame newest_input_ = -1;
    std::optional<Frame> least_spare_;
    Ring<Told> told_{256}; ///< By packet.
    Told acked_;
};

} // namespace timewarp::detail
