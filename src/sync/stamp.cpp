#include "sync/stamp.hpp"

#include "sync/protocol.hpp"
#include "sync/record_coder.hpp"

namespace timewarp::detail {
namespace {

/// Half of what a short frame can tell apart, which leaves the rest for packets that are overtaken.
constexpr Frame short_reach = Frame{1} << (short_frame_bits - 2);

} // namespace

Stamp Stamp::read(BitReader& in, Frame newest) {
    Stamp stamp{.frame = in.get_bool() ? get_frame(in) : get_short_frame(in, newest),
                .part = static_cast<std::size_t>(in.get_varint(max_snapshot_parts - 1))};
    if (!frame_in_range(stamp.frame)) in.refuse();
    if (stamp.part > 0) return stamp;
    if (in.get_bool()) stamp.spare = unzigzag(in.get_varint(UINT32_MAX));
    if (in.get_bool()) stamp.dropped = get_frame(in);
    return stamp;
}

std::optional<Frame> Stamper::spare_after(Frame frame) const noexcept {
    if (newest_input_ < 0) return std::nullopt;
    return std::max<Frame>(newest_input_ - frame, INT32_MIN);
}

void Stamper::on_frame(Frame frame) noexcept {
    if (const auto spare = spare_after(frame)) least_spare_ = std::min(least_spare_.value_or(*spare), *spare);
}

void Stamper::write(BitWriter& out, Sequence sequence, Frame frame, std::size_t part, Frame dropped) {
    const bool whole = acked_.frame < 0 || frame - acked_.frame >= short_reach;
    out.put_bool(whole);
    (whole ? put_frame : put_short_frame)(out, frame);
    out.put_varint(part);
    if (part > 0) return;

    out.put_bool(least_spare_.has_value());
    if (least_spare_) out.put_signed_varint(*least_spare_);
    out.put_bool(dropped != acked_.dropped);
    if (dropped != acked_.dropped) put_frame(out, dropped);
    least_spare_.reset();
    told_.claim(sequence) = {frame, dropped};
}

void Stamper::on_ack(Sequence sequence) noexcept {
    const Told* told = told_.find(sequence);
    if (told != nullptr && told->frame > acked_.frame) acked_ = *told;
}

} // namespace timewarp::detail
