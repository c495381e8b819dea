#include "present/effect_ledger.hpp"

#include <algorithm>
#include <tuple>

namespace timewarp::detail {
namespace {

constexpr std::size_t no_entry = SIZE_MAX;

} // namespace

void EffectLedger::restart(const Timeline& timeline) {
    for (const Entry& entry : entries_) {
        if (entry.started && !entry.confirmed) tell(entry, EffectPhase::cancelled);
    }
    entries_.clear();
    rules_ = rules_of(timeline);
    client_ = timeline.options().role == Role::client;
    stated_through_ = -1;
}

void EffectLedger::ran(const Timeline& timeline, Frame first, Frame last) {
    for (Entry& entry : entries_) {
        if (entry.predicted >= first && entry.predicted <= last) entry.predicted.reset();
    }
    emitted_.clear();
    for (Frame frame = first; frame <= last; ++frame) {
        const Outbox* outbox = effects_of(timeline, frame);
        if (outbox == nullptr) continue;
        for (const Outbox::Record& record : outbox->all()) {
            emitted_.push_back({frame, record.type, record.key, Encoded(outbox->value(record))});
        }
    }
    pair(
        emitted_, [](const Entry& entry) { return !entry.predicted; },
        [](Entry& entry, const EmittedEffect& effect) {
            entry.predicted = effect.frame;
            if (!entry.stated) entry.effect = effect;
        });
}

void EffectLedger::reset(Frame frame) noexcept {
    for (Entry& entry : entries_) {
        if (entry.predicted > frame) entry.predicted.reset();
    }
}

void EffectLedger::stated(Frame through, std::span<const EmittedEffect> effects) {
    if (!client_) return;
    // A list that comes twice, or overlaps the last, must not start its effects again.
    emitted_.clear();
    for (const EmittedEffect& effect : effects) {
        if (effect.frame > stated_through_ && type_of(effect).effect.replicated) emitted_.push_back(effect);
    }
    stated_through_ = std::max(stated_through_, through);
    pair(
        emitted_, [](const Entry& entry) { return !entry.stated; },
        [](Entry& entry, const EmittedEffect& effect) {
            entry.stated = true;
            entry.effect = effect;
        });
}

/// Calls take(entry, effect) for each effect, with an eligible entry of its own or else a new one. Those that
/// have not moved pair first, and the rest in order, so that a burst under one key keeps its count.
template <class Eligible, class Take>
void EffectLedger::pair(std::span<const EmittedEffect> effects, const Eligible& eligible, const Take& take) {
    if (effects.empty()) return;
    candidates_.clear();
    for (std::size_t i = 0; i < entries_.size(); ++i) {
        const EmittedEffect& known = entries_[i].effect;
        if (eligible(entries_[i])) candidates_.push_back({known.type, known.key, known.frame, i});
    }
    std::ranges::sort(candidates_);

    partners_.clear();
    for (const EmittedEffect& effect : effects) partners_.push_back(claim(effect, 0));
    for (std::size_t i = 0; i < effects.size(); ++i) {
        std::size_t partner = partners_[i];
        if (partner == no_entry) partner = claim(effects[i], type_of(effects[i]).effect.slack_frames);
        take(partner != no_entry ? entries_[partner] : entries_.emplace_back(Entry{{}, ++last_id_}),
             effects[i]);
    }
}

/// The earliest candidate within `slack` that no other effect has claimed, or no_entry.
std::size_t EffectLedger::claim(const EmittedEffect& effect, Frame slack) noexcept {
    const Candidate earliest{effect.type, effect.key, effect.frame - slack, 0};
    const Candidate latest{effect.type, effect.key, effect.frame + slack, no_entry};
    for (auto next = std::ranges::lower_bound(candidates_, earliest);
         next != candidates_.end() && *next < latest; ++next) {
        if (!std::exchange(next->taken, true)) return next->entry;
    }
    return no_entry;
}

void EffectLedger::update(const GameClock& clock) {
    std::size_t kept = 0;
    for (Entry& entry : entries_) {
        if (settle(entry, clock)) std::swap(entries_[kept++], entry);
    }
    entries_.resize(kept);

    news_.swap(coming_news_);
    coming_news_.clear();
    std::ranges::sort(news_, {}, [](const News& news) {
        return std::tuple(news.effect.frame, news.effect.id, news.effect.phase);
    });
}

/// Tells what is new of an entry, and returns whether it is still needed.
bool EffectLedger::settle(Entry& entry, const GameClock& clock) {
    const EffectOptions& options = type_of(entry.effect).effect;
    const bool by_list = client_ && options.replicated;
    const Frame final_frame = std::max(clock.confirmed, clock.oldest);
    // Until this frame, a run or a list may yet turn out to hold the effect, moved.
    const Frame last_chance = entry.effect.frame + options.slack_frames;

    const bool refuted = by_list ? !entry.stated && stated_through_ >= last_chance
                                 : !entry.predicted && clock.frame >= last_chance;
    if (refuted) {
        if (entry.started) tell(entry, EffectPhase::cancelled);
        return false;
    }

    const bool certain = by_list ? entry.stated : entry.predicted && *entry.predicted <= final_frame;
    const bool likely = entry.predicted && (!by_list || *entry.predicted > stated_through_);
    if ((certain || (likely && !options.wait_for_confirmation)) && !std::exchange(entry.started, true)) {
        tell(entry, EffectPhase::started);
    }
    if (certain && !std::exchange(entry.confirmed, true)) tell(entry, EffectPhase::confirmed);

    // A listed effect stays while a prediction of it may yet come, which must not start it a second time.
    return !certain || (by_list && final_frame < last_chance);
}

void EffectLedger::tell(const Entry& entry, EffectPhase phase) {
    const EmittedEffect& effect = entry.effect;
    coming_news_.push_back(
        {type_of(effect).info.key, {phase, entry.id, effect.key, effect.frame, effect.value}});
}

void EffectLedger::require(const TypeKey& type) const {
    if (rules_) static_cast<void>(rules_->effects.index_of(type));
}

const NamedType& EffectLedger::type_of(const EmittedEffect& effect) const noexcept {
    return rules_->effects.all()[effect.type];
}

} // namespace timewarp::detail
