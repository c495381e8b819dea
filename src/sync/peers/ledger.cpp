#include "sync/peers/ledger.hpp"

#include "sync/ticker.hpp"

#include <algorithm>

namespace timewarp::detail::peers {
namespace {

/// Time enough for a newcomer to hear that it is in, and for its first input to reach everybody.
constexpr Duration join_lead = std::chrono::milliseconds(500);

} // namespace

Ledger::Ledger(const Rules& rules, const PlayerInput& idle, Roster roster, Serial self)
    : rules_(&rules), idle_(idle),
      join_lead_(std::min(whole_frames_in(join_lead, rules.options.tick_rate), max_join_lead)),
      roster_(std::move(roster)), opened_(roster_.frame) {
    Seats& present = present_.claim(opened_);
    for (const Member& member : roster_.members) {
        open_account(member);
        if (member.first <= opened_) present |= member.seats;
    }
    own_ = find(self);
    last_.inputs.players.resize(static_cast<std::size_t>(rules.options.max_players), idle);
}

Ledger::Account* Ledger::find(Serial serial) noexcept {
    const auto found = accounts_.find(serial);
    return found == accounts_.end() ? nullptr : &found->second;
}

const Ledger::Account* Ledger::holder_of(Player player) const noexcept {
    for (const auto& [serial, account] : accounts_) {
        if ((account.member.seats & seat_of(player)) != 0) return &account;
    }
    return nullptr;
}

Seats Ledger::present_in(Frame frame) const noexcept {
    return *present_.find(std::clamp(frame, std::max(opened_, sealed() - present_.capacity() + 1), sealed()));
}

const Ledger::Sealed* Ledger::seal_next() {
    for (const auto& [serial, account] : accounts_) {
        if (account.stream.last() <= sealed() && !has_ended(account)) return nullptr;
    }
    ++roster_.frame;
    gather_inputs();
    retire_ended();
    admit_applicants();
    present_.claim(sealed()) = last_.present;
    return &last_;
}

/// It is asked only with the whole stream sealed, so every survivor who could hold more of it is known here.
bool Ledger::has_ended(const Account& account) const {
    if (!account.dropped) return false;
    for (const auto& [survivor, other] : accounts_) {
        if (other.dropped || &other == own_) continue;
        for (const auto& [serial, gone] : accounts_) {
            if (gone.dropped && !gone.reports.contains(survivor)) return false;
        }
        if (account.reports.at(survivor) != account.stream.last()) return false;
    }
    return true;
}

void Ledger::gather_inputs() {
    std::ranges::fill(last_.inputs.players, idle_);
    last_.present = 0;
    for (const auto& [serial, account] : accounts_) {
        if (sealed() < account.member.first) continue;
        const bool ended = account.stream.last() < sealed();
        if (!ended) last_.present |= account.member.seats;
        for (std::size_t column = 0; column < account.stream.players().size(); ++column) {
            PlayerInput& input = last_.inputs.players[account.stream.players()[column]];
            if (ended) {
                input.left = sealed() > account.member.first;
            } else {
                input = account.stream.input(sealed(), column);
            }
        }
    }
}

void Ledger::retire_ended() {
    last_.departures.clear();
    for (const auto& [serial, account] : accounts_) {
        if (account.stream.last() < sealed()) last_.departures.push_back({account.member, *account.dropped});
    }
    for (const Departure& departure : last_.departures) {
        roster_.remove(departure.member.serial);
        accounts_.erase(departure.member.serial);
    }
}

void Ledger::admit_applicants() {
    last_.admissions.clear();
    for (const auto& [serial, sponsor] : accounts_) {
        if (sealed() < sponsor.member.first) continue;
        const std::optional<Applicant>& applicant = sponsor.stream.applicant(sealed());
        if (!applicant || !roster_.has_room(applicant->seats, rules_->options.max_players)) continue;
        last_.admissions.push_back({roster_.admit(*applicant, sealed() + join_lead_), applicant->nonce});
    }
    for (const Admission& admission : last_.admissions) open_account(admission.member);
}

void Ledger::open_account(const Member& member) {
    accounts_.emplace(member.serial, Account{member, InputStream(*rules_, member, sealed())});
}

} // namespace timewarp::detail::peers
