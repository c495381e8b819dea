#include "net/acknowledger.hpp"

#include <algorithm>
#include <bit>

// A header holds, in this order:
//   15 bits  the packet's number
//    6 bits  how long the last arrival has been held; or 63, "nothing has arrived", which ends the header
//   15 bits  the highest number that has arrived
//   varint   how far below that the last arrival is
//    2 bits  the span of earlier packets that is spoken of: 8, 16, 64 or 256
//    1 bit   set: a bit for each packet of the span follows, set if it is missing
//            clear: for each missing packet a set bit and its place in the span follow, then a clear bit

namespace timewarp::detail {
namespace {

using namespace std::chrono_literals;
using Missing = std::bitset<PacketHeader::max_span>;

constexpr unsigned sequence_bits = 15;
constexpr std::array<std::size_t, 4> spans{8, 16, 64, PacketHeader::max_span};

constexpr unsigned held_bits = 6;
constexpr std::int64_t fine_codes = 36; // Steps of 1 ms; the rest are steps of 8 ms.
constexpr std::int64_t held_too_long = 62;
constexpr std::int64_t nothing_arrived = 63;

constexpr Duration first_timeout = 1s;
constexpr std::size_t max_reports = 4 * Acknowledger::history;

std::int64_t held_code(Duration held) {
    const std::int64_t milliseconds = std::max<std::int64_t>(0, (held + 500us) / 1ms);
    if (milliseconds < fine_codes) return milliseconds;
    return std::min(held_too_long, fine_codes + (milliseconds - fine_codes + 4) / 8);
}

Duration held_for(std::int64_t code) {
    return 1ms * (code < fine_codes ? code : fine_codes + (code - fine_codes) * 8);
}

unsigned place_bits(std::size_t span) {
    return static_cast<unsigned>(std::countr_zero(span));
}

void write_missing(BitWriter& out, const Missing& missing, std::size_t span) {
    const std::size_t count = (missing << (missing.size() - span)).count();
    const bool as_mask = count * (1 + place_bits(span)) >= span;
    out.put_bool(as_mask);
    for (std::size_t i = 0; i < span && count > 0; ++i) {
        if (as_mask || missing[i]) out.put_bool(missing[i]);
        if (!as_mask && missing[i]) out.put(i, place_bits(span));
    }
    if (!as_mask) out.put_bool(false);
}

void read_missing(BitReader& in, Missing& missing, std::size_t span) {
    if (in.get_bool()) {
        for (std::size_t i = 0; i < span; ++i) missing[i] = in.get_bool();
    } else {
        while (in.get_bool()) missing[in.get(place_bits(span))] = true;
    }
}

} // namespace

Acknowledger::Acknowledger() : sent_(history) {
    reports_.reserve(256);
    taken_.reserve(256);
}

Sequence Acknowledger::write_header(BitWriter& out, Time now) {
    if (next_ - undecided_ == history) give_up_on_next();
    uncounted_ = std::max(uncounted_, next_ - history + 1);
    sent(next_) = {.time = now};

    out.put(next_, sequence_bits);
    write_acks(out, now);
    oldest_news_[next_ % repeats] = highest_ + 1;
    owes_ack_ = false;
    return next_++;
}

void Acknowledger::write_acks(BitWriter& out, Time now) const {
    if (highest_ < 0) return out.put(nothing_arrived, held_bits);
    out.put(held_code(now - last_arrival_time_), held_bits);
    out.put(highest_, sequence_bits);
    out.put_varint(highest_ - last_arrival_);

    const Sequence wanted = highest_ - std::ranges::min(oldest_news_);
    std::size_t code = 0;
    while (code + 1 < spans.size() && static_cast<Sequence>(spans[code]) < wanted) ++code;
    out.put(code, 2);
    write_missing(out, missing_, spans[code]);
}

std::optional<PacketHeader> Acknowledger::read_header(BitReader& in) const {
    PacketHeader header;
    header.sequence = highest_ + sign_extend(in.get(sequence_bits) - highest_, sequence_bits);

    const auto held = static_cast<std::int64_t>(in.get(held_bits));
    if (held != nothing_arrived) {
        if (held != held_too_long) header.held = held_for(held);
        const Sequence newest = next_ - 1;
        header.ack = newest - static_cast<Sequence>(low_bits(newest - in.get(sequence_bits), sequence_bits));
        header.echo = header.ack - static_cast<Sequence>(in.get_varint(PacketHeader::max_span));
        header.span = spans[in.get(2)];
        read_missing(in, header.missing, header.span);
        if (header.echo < 0) return std::nullopt;
    }
    if (!in.ok() || header.sequence < 0) return std::nullopt;
    return header;
}

bool Acknowledger::is_fresh(const PacketHeader& header) const noexcept {
    if (header.sequence >= highest_) return header.sequence > highest_;
    const auto place = static_cast<std::size_t>(highest_ - 1 - header.sequence);
    return place < missing_.size() && missing_[place];
}

void Acknowledger::accept(const PacketHeader& header, Time now) {
    if (!is_fresh(header)) return;
    note_arrival(header.sequence, now);
    note_acks(header);

    // The last arrival is timed rather than the highest, which under jitter is mostly a fast one.
    if (header.held && remembers(header.echo)) sample_round_trip(now - sent(header.echo).time - *header.held);
}

void Acknowledger::note_arrival(Sequence sequence, Time now) {
    if (sequence > highest_) {
        const auto skipped = static_cast<std::size_t>(sequence - highest_ - 1);
        missing_ <<= skipped + 1;
        for (std::size_t i = 0; i < std::min(skipped, missing_.size()); ++i) missing_[i] = true;
        highest_ = sequence;
    } else {
        missing_[highest_ - 1 - sequence] = false;
        Sequence& oldest = oldest_news_[(next_ + repeats - 1) % repeats];
        oldest = std::min(oldest, sequence);
    }
    last_arrival_ = sequence;
    last_arrival_time_ = now;
    owes_ack_ = true;
}

void Acknowledger::note_acks(const PacketHeader& header) {
    highest_acked_ = std::max(highest_acked_, header.ack);
    for (auto back = static_cast<Sequence>(header.span); back >= 0; --back) {
        const Sequence sequence = header.ack - back;
        if (!remembers(sequence) || sent(sequence).acked) continue;
        if (back > 0 && header.missing[back - 1]) {
            sent(sequence).seen_missing = true;
        } else {
            sent(sequence).acked = true;
            report({sequence, true});
        }
    }
}

void Acknowledger::sample_round_trip(Duration sample) {
    sample = std::max(sample, Duration{});
    const auto weight = static_cast<std::int64_t>(std::min<std::uint64_t>(++path_.samples, 32));
    const Duration error = sample - path_.round_trip;
    path_.latest_round_trip = sample;
    path_.round_trip += error / weight;
    if (weight > 1) path_.jitter += (std::chrono::abs(error) - path_.jitter) / weight;
}

std::span<const PacketReport> Acknowledger::take_reports(Time now) {
    // A packet is given up once one sent well after it has arrived, or when nothing at all comes back.
    const Duration reordering = 3 * path_.jitter + 5ms;
    const Duration timeout = path_.samples < 4 ? first_timeout : 2 * path_.round_trip + reordering + 250ms;
    while (undecided_ < next_) {
        const Sent& packet = sent(undecided_);
        const bool overtaken =
            undecided_ < highest_acked_ && sent(highest_acked_).time - packet.time > reordering;
        if (!packet.acked && !overtaken && now - packet.time < timeout) break;
        give_up_on_next();
    }
    sample_loss(2 * reordering + 100ms);

    std::swap(reports_, taken_);
    reports_.clear();
    return taken_;
}

/// Counts the packets that no reordering could still deliver, and leaves out those whose acks were all lost.
void Acknowledger::sample_loss(Duration patience) {
    for (; uncounted_ < highest_acked_; ++uncounted_) {
        const Sent& packet = sent(uncounted_);
        if (sent(highest_acked_).time - packet.time < patience) break;
        if (!packet.acked && !packet.seen_missing) continue;
        const auto weight = static_cast<double>(std::min<std::uint64_t>(++loss_samples_, 256));
        path_.loss += ((packet.acked ? 0.0 : 1.0) - path_.loss) / weight;
    }
}

void Acknowledger::give_up_on_next() {
    if (!sent(undecided_).acked) report({undecided_, false});
    ++undecided_;
}

void Acknowledger::report(PacketReport report) {
    if (reports_.size() < max_reports) reports_.push_back(report);
}

bool Acknowledger::remembers(Sequence sequence) const noexcept {
    return sequence >= 0 && sequence < next_ && next_ - sequence <= history;
}

} // namespace timewarp::detail
