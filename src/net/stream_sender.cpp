#include "net/stream_sender.hpp"

#include <algorithm>

namespace timewarp::detail {
namespace {

constexpr std::size_t piece_header_bits = 1 + piece_offset_bits + piece_size_bits;
constexpr std::size_t max_piece = std::size_t{1} << piece_size_bits;
/// Bounds the work of a report, however finely small packets cut the stream.
constexpr std::size_t max_pieces = 2048;

} // namespace

StreamSender::StreamSender(std::size_t window) : window_(window) {
    // Enough for a trickle of small messages to pile up behind a run of losses.
    buffer_.reserve(4096);
    pieces_.reserve(128);
}

void StreamSender::append(ByteView bytes) {
    buffer_.insert(buffer_.end(), bytes.begin(), bytes.end());
}

std::size_t StreamSender::write(BitWriter& out, std::size_t room_bits, Sequence sequence) {
    std::size_t written = 0;
    while (room_bits >= piece_header_bits + 8 + 1) {
        Piece* const piece = next_piece(std::min((room_bits - piece_header_bits - 1) / 8, max_piece));
        if (piece == nullptr) break;
        piece->packet = sequence;
        piece->state = Piece::State::flying;

        out.put_bool(true);
        out.put(piece->offset, piece_offset_bits);
        out.put(piece->size - 1, piece_size_bits);
        out.put_bytes(ByteView(buffer_).subspan(head_ + (piece->offset - base_), piece->size));
        room_bits -= piece_header_bits + 8 * piece->size;
        written += piece->size;
    }
    out.put_bool(false);
    flying_bytes_ += written;
    return written;
}

/// Up to `most` bytes of the earliest lost piece, or else of what has never been sent.
StreamSender::Piece* StreamSender::next_piece(std::size_t most) {
    if (lost_bytes_ > 0) {
        auto lost = std::ranges::find(pieces_, Piece::State::lost, &Piece::state);
        if (lost->size > most) {
            Piece front = *lost;
            front.size = most;
            lost->offset += most;
            lost->size -= most;
            lost = pieces_.insert(lost, front);
        }
        lost_bytes_ -= lost->size;
        return &*lost;
    }
    const std::size_t size = std::min(most, unsent_in_window());
    if (size == 0) return nullptr;
    sent_ += size;
    return &pieces_.emplace_back(Piece{.offset = sent_ - size, .size = size});
}

std::size_t StreamSender::on_report(const PacketReport& report) {
    std::size_t delivered = 0;
    for (Piece& piece : pieces_) {
        if (piece.packet != report.sequence || piece.state == Piece::State::acked) continue;
        (piece.state == Piece::State::flying ? flying_bytes_ : lost_bytes_) -= piece.size;
        (report.acked ? delivered : lost_bytes_) += piece.size;
        piece.state = report.acked ? Piece::State::acked : Piece::State::lost;
    }
    if (delivered > 0) drop_acked_prefix();
    return delivered;
}

std::size_t StreamSender::unsent_in_window() const noexcept {
    if (pieces_.size() >= max_pieces) return 0;
    return std::min(queued_bytes(), window_) - static_cast<std::size_t>(sent_ - base_);
}

void StreamSender::drop_acked_prefix() {
    const auto open =
        std::ranges::find_if(pieces_, [](const Piece& p) { return p.state != Piece::State::acked; });
    const std::uint64_t base = open == pieces_.end() ? sent_ : open->offset;
    pieces_.erase(pieces_.begin(), open);
    head_ += static_cast<std::size_t>(base - base_);
    base_ = base;

    // Moving only when half is spent costs each byte one move at most.
    if (head_ < buffer_.size() - head_) return;
    buffer_.erase(buffer_.begin(), buffer_.begin() + static_cast<std::ptrdiff_t>(head_));
    head_ = 0;
    if (buffer_.empty() && buffer_.capacity() > 2 * window_) buffer_ = Bytes();
}

} // namespace timewarp::detail
