#include "sync/lean/arbiter.hpp"

#include <algorithm>

namespace timewarp::detail {
namespace {

constexpr Frame seconds_per_repair = 5;
constexpr Frame most_saved_repairs = 3;
/// A client whose snapshots were partial needs one to become exact, and lag compensation may take another.
constexpr Frame repairs_on_return = 2;

/// The rest is for inputs, headers and messages.
constexpr double edits_share_of_budget = 0.5;

/// How long a client must be steady. It doubles whenever one is back sooner than the most.
constexpr Frame least_probation_seconds = 2;
constexpr Frame most_probation_seconds = 32;

} // namespace

Arbiter::Arbiter(int tick_rate) noexcept
    : second_(tick_rate), probation_(least_probation_seconds * second_) {}

bool Arbiter::read_request(BitReader& in, Frame now) {
    incoming_.read(in);
    if (!in.at_end() || incoming_.stint > stint_ || !is_lean_stint(incoming_.stint)) return false;
    if (incoming_.stint < stint_) return true; // The client gives it up when it learns of the move.

    const Frame price = seconds_per_repair * second_;
    if (std::exchange(has_joined_, true)) paid_off_ = std::max(paid_off_, now) + price;
    std::swap(request_, incoming_);
    waiting_ = true;
    if (paid_off_ - now > most_saved_repairs * price) fall_back(now);
    return true;
}

/// Edits may run up a second's budget, as a debt or as a queue, so that one large change moves nobody.
bool Arbiter::weigh_edits(const EditLoad& load, Frame now) noexcept {
    const double seconds =
        static_cast<double>(now - std::exchange(edits_weighed_, now)) / static_cast<double>(second_);
    const double debt =
        edit_debt_ + static_cast<double>(load.bytes) - edits_share_of_budget * load.budget * seconds;
    edit_debt_ = std::clamp(debt, 0.0, load.budget);
    if (!lean()) {
        if (edit_debt_ > load.budget / 2) steady_since_ = now;
        return false;
    }
    const std::uint64_t queue = load.queued - std::max(load.delivered, repair_end_);
    if (debt <= load.budget && static_cast<double>(queue) <= load.budget) return false;
    fall_back(now);
    return true;
}

RepairRequest* Arbiter::due(std::uint64_t delivered) noexcept {
    return waiting_ && delivered >= repair_end_ ? &request_ : nullptr;
}

void Arbiter::on_repair_queued(std::uint64_t end) noexcept {
    waiting_ = false;
    repair_end_ = end;
}

void Arbiter::fall_back(Frame now) noexcept {
    const Frame most = most_probation_seconds * second_;
    const bool relapse = stint_ > 0 && now - stint_start_ < most;
    probation_ = relapse ? std::min(2 * probation_, most) : least_probation_seconds * second_;
    waiting_ = false;
    ++stint_;
    stint_start_ = steady_since_ = now;
}

void Arbiter::update(Frame now) noexcept {
    if (lean() || now - steady_since_ < probation_) return;
    ++stint_;
    stint_start_ = now;
    const Frame spent = (most_saved_repairs - repairs_on_return) * seconds_per_repair * second_;
    paid_off_ = std::min(paid_off_, now + spent);
}

} // namespace timewarp::detail
