#include "sync/peers/feed.hpp"

#include "sync/handshake.hpp"
#include "world/snapshots.hpp"

namespace timewarp::detail::peers {
namespace {

constexpr Frame frames_per_note = 32;

FrameInputs idle_frame(const Rules& rules, const InputCoder& coder) {
    return {std::vector<PlayerInput>(static_cast<std::size_t>(rules.options.max_players), coder.idle())};
}

/// Writes the inputs of `count` frames from `first` on, as changes from `before`, which becomes the last of
/// them.
void write_columns(BitWriter& out, InputCoder& coder, const Timeline& timeline, Frame first, Frame count,
                   FrameInputs& before) {
    for (std::size_t player = 0; player < before.players.size(); ++player) {
        coder.write(out, before.players[player], count, [&](Frame at) -> const PlayerInput& {
            return timeline.inputs(first + at)->players[player];
        });
    }
    before.players = timeline.inputs(first + count - 1)->players;
}

} // namespace

PeerLink::Keys feed_keys(std::uint64_t cookie, bool follower) noexcept {
    return follower ? PeerLink::Keys::between(~cookie, cookie) : PeerLink::Keys::between(cookie, ~cookie);
}

FeedSender::FeedSender(PeerLink& link, InputCoder& coder, const SharedMatch& match)
    : last_(match.timeline().confirmed_frame()), before_(idle_frame(*rules_of(match.timeline()), coder)) {
    const Timeline& timeline = match.timeline();
    const Snapshot state = *timeline.snapshot(last_, Coverage::everything());
    link.post(Lane::bulk, PeerNote::start, [&](BitWriter& out) {
        out.put(timeline.options().seed, 64);
        put_blob(out, timeline.options().config.bytes());
        out.put_varint(match.checksum_interval());
        write_columns(out, coder, timeline, last_, 1, before_);
        encode_snapshot(data_of(state), out);
    });
}

void FeedSender::post_through(Frame frame, PeerLink& link, InputCoder& coder, const Timeline& timeline) {
    while (last_ < frame) {
        const Frame count = std::min(frame - last_, frames_per_note);
        link.post(Lane::bulk, PeerNote::frames, [&](BitWriter& out) {
            out.put_varint(count - 1);
            write_columns(out, coder, timeline, last_ + 1, count, before_);
        });
        last_ += count;
    }
}

FeedReceiver::FeedReceiver(const Game& game, const Rules& rules, SharedMatchOptions options)
    : game_(&game), rules_(&rules), options_(std::move(options)), coder_(rules),
      before_(idle_frame(rules, coder_)), frames_(frames_per_note, before_) {}

std::unique_ptr<SharedMatch> FeedReceiver::read_start(BitReader& in) {
    options_.seed = in.get(64);
    get_blob(in, options_.config, max_config_bytes);
    options_.checksum_interval = get_count(in, max_checksum_interval);
    read_columns(in, 1);
    Snapshot state = make_snapshot(rules_->schema);
    if (!in.ok() || !is_config(*rules_, options_.config.bytes()) || !decode_snapshot(data_of(state), in)) {
        return nullptr;
    }
    auto match = std::make_unique<SharedMatch>(*game_, options_);
    if (match->load(state, before_) != Status::ok) match.reset();
    return match;
}

Status FeedReceiver::read_frames(BitReader& in, SharedMatch& match) {
    const Frame count = 1 + get_count(in, frames_per_note - 1);
    read_columns(in, count);
    Status status = in.ok() ? Status::ok : Status::malformed;
    for (Frame at = 0; at < count && status == Status::ok; ++at) status = match.seal(frames_[at]);
    return status;
}

void FeedReceiver::read_columns(BitReader& in, Frame count) {
    for (std::size_t player = 0; player < before_.players.size(); ++player) {
        coder_.read(in, before_.players[player], count,
                    [&](Frame at, const PlayerInput& input) { frames_[at].players[player] = input; });
    }
    before_ = frames_[count - 1];
}

} // namespace timewarp::detail::peers
