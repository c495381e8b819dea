#include "sync/peers/caller.hpp"

#include <algorithm>

namespace timewarp::detail::peers {
namespace {

using namespace std::chrono_literals;

constexpr Duration between_calls = 50ms;
constexpr Duration linger = 500ms;

std::string name_of(const Address& address) {
    return std::string("the peer at ").append(to_string(address));
}

} // namespace

Caller::Caller(Transport& transport, const Build& build, Seats seats, std::span<const Line> lines,
               std::uint64_t plan)
    : transport_(&transport), build_(&build), call_{.nonce = fresh_nonce(),
                                                    .fingerprint = build.fingerprint,
                                                    .content_hash = build.content_hash,
                                                    .plan = plan,
                                                    .seats = seats} {
    for (const Line& line : lines) callees_.push_back({line});
}

void Caller::update(Time now) {
    if (called_ && now - *called_ < between_calls) return;
    called_ = now;
    for (std::size_t line = 0; line < callees_.size(); ++line) {
        call_.line = static_cast<std::uint8_t>(line);
        const Address& address = callees_[line].line.address;
        if (!invitation_ || invitation_->line.address == address) send_call(*transport_, address, call_);
    }
}

const Caller::Line* Caller::take(const Answer& answer, Time now) {
    if (answer.call_nonce != call_.nonce || answer.line >= callees_.size()) return nullptr;
    Callee& callee = callees_[answer.line];
    const bool first = !callee.answer;
    callee.answer = answer;
    if (first) called_.reset();

    if (answer.verdict == Verdict::gathering && answer.seats != callee.line.seats) {
        callee.answer->verdict = Verdict::plan_differs;
    }
    if (callee.answer->verdict < Verdict::busy) note_refusal(callee, now);
    if (answer.verdict == Verdict::running && !invitation_ && !founders()) {
        invitation_ = Invitation{{callee.line.address, answer.seats}, answer.cookie};
        call_.cookie = answer.cookie;
        called_.reset();
    }
    return first ? &callee.line : nullptr;
}

void Caller::note_refusal(const Callee& callee, Time now) {
    const Answer& answer = *callee.answer;
    if (answer.verdict == Verdict::game_differs && answer.unknown_traits.empty()) {
        call_.trait_hashes = trait_hashes(*build_);
        return;
    }
    if (refusal_) return;
    std::string text = name_of(callee.line.address);
    switch (answer.verdict) {
    case Verdict::game_differs: text = describe_other_game(answer, *build_, text); break;
    case Verdict::protocol_differs: text += " speaks another version of the protocol"; break;
    case Verdict::content_differs: text += " has another content hash"; break;
    case Verdict::plan_differs:
        text += " would start with other players, another seed or another configuration";
        break;
    case Verdict::interval_differs:
        text += " has another checksum_interval than our " + std::to_string(checksum_interval_of(call_.plan));
        break;
    case Verdict::no_room: text += " has no room"; break;
    default: text += " refused us"; break;
    }
    refusal_ = Refusal{answer.verdict, std::move(text), now};
}

const Caller::Refusal* Caller::refusal(Time now) const noexcept {
    return refusal_ && now - refusal_->heard >= linger ? &*refusal_ : nullptr;
}

Answer Caller::answer(const Call& call) const {
    if (call_.plan == 0 || call.plan == 0 || invitation_) return {};
    if (call.plan != call_.plan) {
        // One that we do not expect may only be early for joining us later.
        const auto expects = [&](const Callee& callee) { return (callee.line.seats & call.seats) != 0; };
        const bool founder = std::ranges::any_of(callees_, expects) || (call.seats & call_.seats) != 0;
        if (!founder) return {.verdict = Verdict::busy};
        const bool same_interval = checksum_interval_of(call.plan) == checksum_interval_of(call_.plan);
        return {.verdict = same_interval ? Verdict::plan_differs : Verdict::interval_differs};
    }
    const std::optional<Roster> roster = planned_roster();
    return {.verdict = Verdict::gathering,
            .nonce = call_.nonce,
            .seats = call_.seats,
            .founders = roster ? roster->lineage : 0};
}

std::optional<Roster> Caller::planned_roster() const {
    if (call_.plan == 0) return std::nullopt;
    std::vector<Applicant> founders{{call_.nonce, call_.seats}};
    for (const auto& [line, answer] : callees_) {
        if (!answer || answer->verdict < Verdict::gathering) return std::nullopt;
        founders.push_back({answer->nonce, line.seats, line.address});
    }
    std::ranges::sort(founders, {}, &Applicant::seats);
    Roster roster{.lineage = call_.plan};
    for (const Applicant& founder : founders) roster.lineage = mix(roster.lineage, founder.nonce);
    for (const Applicant& founder : founders) roster.admit(founder, 1);
    return roster;
}

std::optional<Roster> Caller::founders() const {
    std::optional<Roster> roster = planned_roster();
    if (!roster || invitation_) return std::nullopt;
    const auto agrees = [&](const Callee& callee) { return callee.answer->founders == roster->lineage; };
    const auto started = [&](const Callee& callee) {
        return agrees(callee) && callee.answer->verdict == Verdict::running;
    };
    if (!std::ranges::all_of(callees_, agrees) && !std::ranges::any_of(callees_, started)) roster.reset();
    return roster;
}

std::string Caller::describe_wait() const {
    const auto silent = std::ranges::find_if(callees_, [](const Callee& callee) { return !callee.answer; });
    if (silent != callees_.end()) return name_of(silent->line.address).append(" does not answer");
    return call_.plan == 0 ? "no match is running. One peer must keep it, and not call rejoin()"
                           : "the other peers have not all heard each other";
}

} // namespace timewarp::detail::peers
