#include "world/merge_plan.hpp"

#include "world/copying.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace timewarp::detail {
namespace {

/// So many are sorted quickly by any means.
constexpr std::size_t few_arrivals = 32;

bool by_id(const MergePlan::Arrival& a, const MergePlan::Arrival& b) noexcept {
    return a.entity.id() < b.entity.id();
}

void sort_by_insertion(std::span<MergePlan::Arrival> arrivals) noexcept {
    for (std::size_t next = 1; next < arrivals.size(); ++next) {
        for (std::size_t i = next; i > 0 && by_id(arrivals[i], arrivals[i - 1]); --i) {
            std::swap(arrivals[i], arrivals[i - 1]);
        }
    }
}

} // namespace

void MergePlan::reserve(std::size_t rows) {
    added_.reserve(rows);
    arrivals_.reserve(rows);
    removed_.reserve(rows + 1);
    places_.reserve(rows + 1);
    pieces_.reserve(2 * rows + 1);
}

void MergePlan::make(const RowSet& before, std::span<const Entity> added,
                     std::span<const std::uint64_t> hidden, std::size_t removed) {
    if (!adds(added)) {
        listed_ = false;
        added_.assign(added.begin(), added.end());
        list_arrivals(added);
        listed_ = true;
    }
    list_removed(hidden, removed);
    // In a loop of their own, the searches wait for memory side by side.
    places_.clear();
    for (const Arrival& arrival : arrivals_) places_.push_back(before.rows_before(arrival.entity));
    places_.push_back(no_row);
    cut_pieces(static_cast<Row>(before.ids().size()));
}

bool MergePlan::adds(std::span<const Entity> added) const noexcept {
    return listed_ && same_ids(added_, added);
}

void MergePlan::list_arrivals(std::span<const Entity> added) {
    arrivals_.clear();
    for (Row i = 0; i < added.size(); ++i) {
        if (added[i]) arrivals_.push_back({added[i], i, 0});
    }
    if (std::ranges::is_sorted(arrivals_, by_id)) return;
    if (arrivals_.size() <= few_arrivals || spread_arrivals()) {
        sort_by_insertion(arrivals_);
    } else {
        std::ranges::sort(arrivals_, by_id);
    }
}

/// Orders the arrivals by the leading bits of their ids, unless that leaves many alike.
bool MergePlan::spread_arrivals() {
    std::uint64_t least = UINT64_MAX;
    std::uint64_t most = 0;
    for (const Arrival& arrival : arrivals_) {
        least = std::min(least, arrival.entity.id());
        most = std::max(most, arrival.entity.id());
    }
    const int bits = static_cast<int>(std::bit_width(2 * arrivals_.size()));
    const int shift = std::max(static_cast<int>(std::bit_width(most - least)) - bits, 0);
    const auto bucket_of = [&](const Arrival& arrival) -> Row& {
        return buckets_[static_cast<std::size_t>((arrival.entity.id() - least) >> shift)];
    };
    buckets_.assign(std::size_t{1} << bits, 0);
    unsorted_.reserve(arrivals_.capacity());
    for (const Arrival& arrival : arrivals_) {
        if (++bucket_of(arrival) > few_arrivals) return false;
    }
    Row start = 0;
    for (Row& bucket : buckets_) start += std::exchange(bucket, start);
    unsorted_ = arrivals_;
    for (const Arrival& arrival : unsorted_) arrivals_[bucket_of(arrival)++] = arrival;
    return true;
}

void MergePlan::list_removed(std::span<const std::uint64_t> hidden, std::size_t count) {
    removed_.resize(count + 1);
    Row* next = removed_.data();
    for (Row word = 0; next != &removed_.back(); ++word) {
        std::uint64_t bits = hidden[word];
        const auto take_lowest = [&] {
            *next = word * 64 + static_cast<Row>(std::countr_zero(bits | std::uint64_t{1} << 63));
            next += bits != 0 ? 1 : 0;
            bits &= bits - 1;
        };
        // Few words have more than two, and taking one that is not there does no harm.
        do {
            take_lowest();
            take_lowest();
        } while (bits != 0);
    }
    *next = no_row;
}

void MergePlan::cut_pieces(Row rows) {
    pieces_.resize(removed_.size() + arrivals_.size());
    std::size_t gone = 0;
    std::size_t come = 0;
    Row first = 0;
    Row to = 0;
    Row unused = 0;
    for (Piece& piece : std::span(pieces_).first(pieces_.size() - 1)) {
        const Row end = std::min(places_[come], removed_[gone]);
        const auto arrives = static_cast<Row>(places_[come] <= removed_[gone]);
        piece = {first, end - first, to};
        to += end - first;
        // Each piece writes the place of the next arrival, and the last to do so is right.
        (come < arrivals_.size() ? arrivals_[come].to : unused) = to;
        to += arrives;
        come += arrives;
        gone += 1 - arrives;
        first = end + 1 - arrives;
    }
    pieces_.back() = {first, rows - first, to};
}

bool MergePlan::narrow(Row first, Row count) noexcept {
    Piece& front = pieces_.front();
    Piece& back = pieces_.back();
    if (front.count < first || back.first > first + count) return false;
    back.count = first + count - back.first;
    front.count -= first;
    for (Piece& piece : std::span(pieces_).subspan(1)) {
        piece.first -= first;
        piece.to -= first;
    }
    for (Arrival& arrival : arrivals_) arrival.to -= first;
    return true;
}

void MergePlan::copy_pieces(void* to, const void* from, std::size_t row_bytes) const noexcept {
    auto* const out = static_cast<std::byte*>(to);
    const auto* const in = static_cast<const std::byte*>(from);
    claim(to, size() * row_bytes);
    for (const Piece& piece : pieces_) {
        if (piece.count == 0) continue;
        std::memcpy(out + piece.to * row_bytes, in + piece.first * row_bytes, piece.count * row_bytes);
    }
}

void MergePlan::shift_pieces(std::span<ValueArray* const> arrays) const noexcept {
    if (arrays.empty()) return;
    // Piece by piece, so that its length takes the processor by surprise only in the first array.
    const auto shift = [arrays](Piece piece) {
        if (piece.to == piece.first) return;
        for (ValueArray* array : arrays) {
            std::memmove((*array)[piece.to], (*array)[piece.first], piece.count * array->type().size);
        }
    };
    // One that moves up may land on the next, and so waits for that.
    std::size_t waiting = 0;
    for (std::size_t next = 0; next < pieces_.size(); ++next) {
        if (pieces_[next].to > pieces_[next].first && next + 1 < pieces_.size()) continue;
        for (std::size_t i = next + 1; i > waiting; --i) shift(pieces_[i - 1]);
        waiting = next + 1;
    }
}

} // namespace timewarp::detail
