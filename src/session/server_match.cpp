#include "session/server_match.hpp"

#include "session/set_up.hpp"
#include "sync/handshake.hpp"

namespace timewarp::detail {
namespace {

TimelineOptions timeline_options(const Game& game, const ServerOptions& options, const MatchOptions& match) {
    require_option(
        is_config(*rules_of(game), match.config.bytes()),
        "MatchOptions::config must be empty, or encode() of a finite value of the type that was given "
        "to game.config<T>(), in at most 64 KiB");
    const Frame window = options.window > 0 ? options.window : game.options().tick_rate;
    return {.window = window,
            .role = Role::authority,
            .seed = match.seed,
            .config = match.config,
            .reserve_memory = true};
}

} // namespace

ServerMatch::ServerMatch(const Game& game, const ServerOptions& options, const MatchOptions& match)
    : edits_(options.replication == Replication::lean
                 ? std::make_shared<EditTap>(*rules_of(game), options.log)
                 : nullptr),
      timeline(lean() ? interposed(game, edits_) : game, timeline_options(game, options, match)),
      inputs(*rules_of(timeline)), frames(*rules_of(timeline), lean()), world(timeline, options.log),
      ticker_(game.options().tick_rate),
      max_frames_(whole_frames_in(options.max_catch_up, game.options().tick_rate)),
      snapshot_interval_(ticks_per(options.snapshot_rate, game.options().tick_rate)) {
    const Frame guess_frames = whole_frames_in(options.interrupted_after, game.options().tick_rate);
    queues.reserve(game.options().max_players);
    for (Player player = 0; player < game.options().max_players; ++player) {
        queues.emplace_back(*rules_of(timeline), player, guess_frames);
    }
}

Frame ServerMatch::frames_due(Time now) {
    if (!ticker_.started()) ticker_.start(now, 0);
    ticker_.advance(now);
    const Frame excess = std::max<Frame>(0, ticker_.due() - frame() - max_frames_);
    ticker_.shift(-static_cast<double>(excess));
    dropped_ += excess;
    return ticker_.due() - frame();
}

void ServerMatch::run_frame() {
    if (lean()) edits_->prepare(timeline);
    timeline.advance();
    static_cast<void>(timeline.confirm(frame())); // the present can always be confirmed
    frames.add(frame(), *timeline.inputs(frame()), *effects_of(timeline, frame()),
               lean() ? edits_->take() : ByteView());
}

bool ServerMatch::take_snapshot() {
    if (frame() / snapshot_interval_ == world.frame() / snapshot_interval_) return false;
    world.capture();
    if (lean()) checksum_ = *timeline.checksum(frame());
    return true;
}

} // namespace timewarp::detail
