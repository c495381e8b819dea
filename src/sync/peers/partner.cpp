#include "sync/peers/partner.hpp"

#include <timewarp/base/fail.hpp>

#include <algorithm>

namespace timewarp::detail::peers {
namespace {

/// A frame fits a packet, so this many fit a note.
constexpr Frame frames_per_relay = 8;

} // namespace

Partner::Partner(Ledger& ledger, Ledger::Account& account, InputCoder& coder, Transport& transport,
                 const LinkTiming& timing, Time now)
    : link(transport, account.member.address,
           PeerLink::Keys::between(ledger.own().member.key, account.member.key), timing, now),
      ledger_(&ledger), account_(&account), coder_(&coder),
      // It cannot hear us before it has sealed both admissions.
      sealed_(std::max(ledger.own().member.admitted, account.member.admitted)),
      base_(std::max(ledger.own().stream.base(), account.member.admitted)), acked_(base_), sent_(base_) {}

bool Partner::out_of_reach() const noexcept {
    return std::min(sealed_, acked_) <= ledger_->sealed() - stream_reach;
}

bool Partner::receive(const Datagram& datagram, Time now) {
    if (account_->dropped) return false;
    return link.receive(datagram, now, [&](BitReader& in, bool newest) { return read_body(in, newest); });
}

void Partner::send(Time now, Frame frame, Frame batch) {
    meter_.update(now, frame);
    const Frame last = ledger_->own().stream.last();
    if (last - sent_ >= batch || link.body_overdue(now)) {
        link.send(now, [&](BitWriter& out, std::size_t room) { write_body(out, room); });
        sent_ = last;
    }
    link.flush(now);
}

void Partner::write_body(BitWriter& out, std::size_t room_bits) {
    const std::size_t end = out.bit_count() + room_bits;
    const InputStream& ours = ledger_->own().stream;
    put_short_frame(out, account_->stream.last());
    out.put_varint(account_->stream.last() - ledger_->sealed());
    meter_.write(out);
    put_short_frame(out, acked_);

    const std::size_t start = out.bit_count();
    for (Frame count = std::max<Frame>(ours.last() - acked_, 0);; count /= 2) {
        ours.write(out, *coder_, acked_, count, acked_ > base_);
        if (out.bit_count() <= end) return;
        if (count <= 1) {
            fail("the changes in one frame of a peer's inputs do not fit a packet. Give the input type "
                 "fewer containers.");
        }
        out.truncate(start);
    }
}

Reading Partner::read_body(BitReader& in, bool newest) {
    const Frame ack = get_short_frame(in, acked_);
    const Frame their_sealed = ack - get_count(in, stream_reach);
    if (ack > std::max(ledger_->own().stream.last(), base_)) return Reading::malformed;
    meter_.read(in, newest);
    const Frame before = get_short_frame(in, account_->stream.last());
    const Reading reading = account_->stream.read(in, *coder_, before, ledger_->sealed()).reading;
    if (reading == Reading::sound) {
        acked_ = std::max(acked_, ack);
        sealed_ = std::max(sealed_, their_sealed);
    }
    return reading;
}

void Partner::take_notes(const SharedMatch& match) {
    link.take_notes([&](PeerNote note, BitReader& in) {
        return note == PeerNote::relay ? read_relay(in) : dispute.read(note, in, match);
    });
}

void Partner::relay_dropped() {
    std::erase_if(relayed_, [&](const auto& entry) { return ledger_->find(entry.first) == nullptr; });
    // News of those dropped before goes first. Else it might learn that we have dropped one who relayed more
    // to us, and take our earlier report for final.
    for (auto& [serial, told] : relayed_) {
        const Ledger::Account& gone = *ledger_->find(serial);
        if (std::exchange(told, gone.stream.last()) != gone.stream.last()) relay(gone);
    }
    for (const auto& [serial, gone] : ledger_->accounts()) {
        if (gone.dropped && knows_of(gone) && relayed_.try_emplace(serial, gone.stream.last()).second)
            relay(gone);
    }
}

bool Partner::knows_of(const Ledger::Account& other) const {
    return sealed_ >= other.member.admitted || other.reports.contains(account_->member.serial);
}

void Partner::relay(const Ledger::Account& gone) {
    Frame before = std::clamp(sealed_, gone.stream.base(), gone.stream.last());
    do {
        const Frame count = std::min(gone.stream.last() - before, frames_per_relay);
        link.post(Lane::prompt, PeerNote::relay, [&](BitWriter& out) {
            out.put_varint(gone.member.serial);
            put_parting(out, *gone.dropped);
            out.put_bool(before + count == gone.stream.last());
            put_frame(out, before);
            gone.stream.write(out, *coder_, before, count, false);
        });
        before += count;
    } while (before < gone.stream.last());
}

bool Partner::read_relay(BitReader& in) {
    const Serial serial = get_count(in, ledger_->roster().next_serial - 1);
    const Parting why = get_parting(in);
    const bool is_all = in.get_bool();
    const Frame before = get_frame(in);
    Ledger::Account* gone = ledger_->find(serial);
    if (!in.ok() || gone == account_ || gone == &ledger_->own()) return false;
    if (gone == nullptr) return true; // Its departure is sealed already.

    gone->dropped = gone->dropped.value_or(why);
    const InputStream::Run run = gone->stream.read(in, *coder_, before, ledger_->sealed());
    if (run.reading == Reading::sound && is_all) gone->reports[account_->member.serial] = run.last;
    return run.reading == Reading::sound;
}

} // namespace timewarp::detail::peers
