#include "sync/frame_receiver.hpp"

#include <algorithm>

namespace timewarp::detail {
namespace {

/// Relays only improve a prediction, so those past this many for each player in one update are let go.
constexpr std::size_t relays_per_player = 4 * max_relayed_frames;
constexpr Frame most_kept_histories = 20;

} // namespace

FrameReceiver::FrameReceiver(const Rules& rules, bool lean)
    : inputs_(rules), happenings_(rules, lean), history_(history_frames(rules.options.tick_rate)),
      slots_(history_ + history_ / 4, blank_slot(rules.options.max_players)),
      relayed_through_(rules.options.max_players, -1) {
    open_.reserve(history_);
    relayed_.resize(relayed_through_.size() * 32, {0, 0, inputs_.idle()});
}

FrameReceiver::Slot FrameReceiver::blank_slot(std::size_t players) const {
    return {{{std::vector(players, inputs_.idle())}, {}}};
}

void FrameReceiver::make_room(Frame last) {
    if (!keep_from_ || last - std::max(*keep_from_, abandoned_ + 1) < slots_.capacity()) return;
    if (slots_.capacity() >= most_kept_histories * history_) return;
    abandoned_ = std::max(abandoned_, newest_ - slots_.capacity()); // what is forgotten stays so
    slots_.grow(blank_slot(relayed_through_.size()));
    edit_room_ = {};
}

const ConfirmedFrame* FrameReceiver::find(Frame frame) const noexcept {
    const Slot* slot = slots_.find(frame);
    return slot != nullptr && slot->whole ? &slot->frame : nullptr;
}

bool FrameReceiver::given_up(Frame frame) const noexcept {
    return find(frame) == nullptr && (frame <= abandoned_ || forgotten(frame));
}

Reading FrameReceiver::read(BitReader& in, Frame last, const OwnInputs& own) {
    inputs_.expect_repeats();
    const Frame first = last - get_count(in, std::min(last, history_)) + 1;
    const auto before = static_cast<Before>(in.get_varint(static_cast<std::uint64_t>(Before::abandoned)));
    const bool own_left_out = in.get_bool();
    if (!in.ok() || (own_left_out && own.sent == nullptr)) return Reading::malformed;
    if (before != Before::abandoned) make_room(last);
    const ConfirmedFrame* base = before == Before::acknowledged ? find(first - 1) : nullptr;
    if (before == Before::acknowledged && base == nullptr) return Reading::stale;
    if (base != nullptr) {
        prefetch_elements(base->inputs.players);
        prefetch_after(first - 1); // The next run's base is mostly a little later.
    }

    // A run repeats all that is not yet acknowledged, and most of that has come before.
    const Frame known = held_.lead_of({first, last});
    open_slots(first + known, last);
    for (Player player = 0; player < std::ssize(relayed_through_) && in.ok(); ++player) {
        const auto column =
            static_cast<std::size_t>(std::ranges::find(own.players, player) - own.players.begin());
        if (!own_left_out || column == own.players.size()) {
            read_column(in, player, first, known,
                        base != nullptr ? base->inputs.players[player] : inputs_.idle());
        } else if (!copy_own(own, column, first + known)) {
            return Reading::stale;
        }
    }
    happenings_.read(in, last - first + 1, [&](Frame place) {
        return place >= known && open_[place - known] != nullptr ? &open_[place - known]->frame : nullptr;
    });
    if (!in.ok()) return Reading::malformed;

    for (Slot* slot : open_) {
        if (slot == nullptr) continue;
        slot->whole = true;
        edit_room_.fit(slot->frame.edits.size(), slots_,
                       [](Slot& place) -> Bytes& { return place.frame.edits; });
    }
    held_.follow({first, last});
    newest_ = std::max(newest_, last);
    if (before == Before::abandoned) abandoned_ = std::max(abandoned_, first - 1);
    return Reading::sound;
}

void FrameReceiver::prefetch_after(Frame frame) const noexcept {
    slots_.prefetch_after(frame, [](const Slot& next) { prefetch_elements(next.frame.inputs.players); });
}

void FrameReceiver::open_slots(Frame first, Frame last) {
    open_.clear();
    for (Frame frame = first; frame <= last; ++frame) {
        Slot* slot = forgotten(frame) || find(frame) != nullptr ? nullptr : &slots_.claim(frame);
        open_.push_back(slot);
        if (slot == nullptr) continue;
        prefetch_after(frame);
        slot->whole = false;
        slot->frame.inputs.commands.clear();
        slot->frame.effects.clear();
        slot->frame.edits.clear();
    }
}

void FrameReceiver::read_column(BitReader& in, Player player, Frame first, Frame known,
                                const PlayerInput& before) {
    const Frame count = known + std::ssize(open_);
    const auto take = [&](Frame place, const PlayerInput& input) {
        if (place < count) {
            if (Slot* slot = open_[place - known]) slot->frame.inputs.players[player] = input;
        } else if (first + place > relayed_through_[player]) {
            relay(first + place, player, input);
        }
    };
    inputs_.read(in, before, count + get_count(in, max_relayed_frames), take, known);
}

void FrameReceiver::relay(Frame frame, Player player, const PlayerInput& input) {
    if (relayed_count_ == relays_per_player * relayed_through_.size()) return;
    if (relayed_count_ == relayed_.size()) relayed_.emplace_back();
    RelayedInput& relayed = relayed_[relayed_count_];
    relayed.input.value = input.value;
    relayed.input.view_lag = input.view_lag;
    relayed.frame = relayed_through_[player] = frame;
    relayed.player = player;
    ++relayed_count_;
}

bool FrameReceiver::copy_own(const OwnInputs& own, std::size_t column, Frame first) {
    for (Frame place = 0; place < std::ssize(open_); ++place) {
        if (open_[place] == nullptr) continue;
        const PlayerInput* input = own.sent->find(first + place, column);
        if (input == nullptr) return false;
        open_[place]->frame.inputs.players[own.players[column]] = *input;
    }
    return true;
}

} // namespace timewarp::detail
