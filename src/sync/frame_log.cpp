#include "sync/frame_log.hpp"

#include "sync/protocol.hpp"

#include <algorithm>

namespace timewarp::detail {

FrameLog::FrameLog(const Rules& rules, bool lean)
    : inputs_(rules), happenings_(rules, lean), history_(history_frames(rules.options.tick_rate)),
      players_(rules.options.max_players),
      frames_(history_ + 1, {{std::vector(players_, inputs_.idle())}, {}}), masked_(inputs_.idle()) {}

void FrameLog::add(Frame frame, const FrameInputs& inputs, const Outbox& effects, ByteView edits) {
    ConfirmedFrame& logged = frames_.claim(frame);
    logged.inputs = inputs;
    for (PlayerInput& input : logged.inputs.players) {
        if (input.value.empty()) input.value = inputs_.idle().value;
    }
    happenings_.select_effects(effects, logged.effects);
    edit_room_.fit(edits.size(), frames_, [](ConfirmedFrame& place) -> Bytes& { return place.edits; });
    logged.edits.assign(edits.begin(), edits.end());
    if (first_ < 0) first_ = frame;
    newest_ = frame;
}

Frame FrameLog::oldest() const noexcept {
    return std::max(first_, newest_ - history_ + 1);
}

std::size_t FrameLog::edit_bytes_after(Frame frame) const noexcept {
    std::size_t bytes = 0;
    for (Frame next = std::max(frame + 1, oldest()); next <= newest_; ++next) {
        if (const ConfirmedFrame* logged = frames_.find(next)) bytes += logged->edits.size();
    }
    return bytes;
}

const PlayerInput& FrameLog::shown(Frame frame, Player player, bool visible) {
    const PlayerInput& input = frames_.find(frame)->inputs.players[player];
    if (visible) return input;
    masked_ = input;
    masked_.value = inputs_.idle().value;
    masked_.view_lag = 0;
    masked_.guessed = false;
    return masked_;
}

void FrameLog::write_run(BitWriter& out, Frame first, Before before, const Audience& audience,
                         Waiting waiting) {
    const Frame count = newest_ - first + 1;
    const bool own_left_out = first >= audience.as_sent_since;
    out.put_varint(count);
    out.put_varint(static_cast<std::uint64_t>(before));
    out.put_bool(own_left_out);

    for (Player player = 0; player < players_; ++player) {
        const bool own = std::ranges::find(audience.players, player) != audience.players.end();
        if (own && own_left_out) continue;
        const bool visible = own || audience.sees_others;
        Frame relayed = 0;
        while (visible && !own && relayed < max_relayed_frames && waiting(newest_ + relayed + 1, player))
            ++relayed;

        out.put_varint(relayed);
        inputs_.write(out,
                      before == Before::acknowledged ? shown(first - 1, player, visible) : inputs_.idle(),
                      count + relayed, [&](Frame place) -> const PlayerInput& {
                          return place < count ? shown(first + place, player, visible)
                                               : *waiting(first + place, player);
                      });
    }
    happenings_.write(out, count, audience.sees_edits,
                      [&](Frame place) -> const ConfirmedFrame& { return *frames_.find(first + place); });
}

} // namespace timewarp::detail
