#include "record/playhead.hpp"

#include <timewarp/game/game.hpp>

#include <algorithm>
#include <cmath>
#include <ostream>
#include <tuple>

namespace timewarp {
namespace {

constexpr Duration longest_gap = std::chrono::seconds(1);
constexpr double max_speed = 1000;

std::optional<std::size_t> segment_with(std::span<const Segment> segments, Frame frame,
                                        std::optional<std::size_t> only) {
    for (std::size_t i = segments.size(); i-- > 0;) {
        if (only.value_or(i) == i && frame >= segments[i].first && frame <= segments[i].last) return i;
    }
    return std::nullopt;
}

const detail::KeyframePlace& keyframe_before(const detail::RecordingData& data, std::size_t segment,
                                             Frame frame) {
    const auto key = [](const detail::KeyframePlace& place) {
        return std::tuple(place.segment, place.frame);
    };
    return *std::prev(std::ranges::upper_bound(data.keyframes, std::tuple(segment, frame), {}, key));
}

/// No keyframe speaks for what a client spawned by its own edits, so a seek would leave those from another
/// time.
void despawn_clients_own(Timeline& timeline) {
    std::vector<Entity> own;
    for (const Entity entity : timeline.world().entities()) {
        if (entity.origin() == Entity::Origin::client_edit && !timeline.world().has<OutsideRollback>(entity))
            own.push_back(entity);
    }
    for (const Entity entity : own) timeline.edit().despawn(entity);
}

/// A recording can hold any world, even one that lacks what the game's systems take for granted. That is the
/// file's fault and not the caller's, so their Misuse becomes a reason, and is empty if there was none.
std::string objection_of_game(detail::FunctionRef<void()> play) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    try {
        play();
    } catch (const Misuse& misuse) {
        std::string_view words = misuse.what();
        if (words.ends_with('.')) words.remove_suffix(1);
        return std::string("the game cannot run what the recording holds: ").append(words);
    }
#else
    play();
#endif
    return "";
}

} // namespace

class Playback::Impl {
public:
    Impl(const Game& game, const Recording& recording) : playhead(game, recording) {}

    void play(detail::FunctionRef<void()> work) {
        if (std::string why = objection_of_game(work); !why.empty()) playhead.give_up(std::move(why));
    }

    detail::Playhead playhead;
    std::optional<Time> last_update;
    Time time{};
    double speed = 1;
    double fraction = 1;
};

Result<Playback> Playback::start(const Game& game, const Recording& recording) {
    if (std::string reason = objection(recording, *detail::rules_of(game)); !reason.empty())
        return Failure{std::move(reason)};
    std::unique_ptr<Impl> impl;
    std::string error = objection_of_game([&] {
        impl = std::make_unique<Impl>(game, recording);
        impl->playhead.enter(detail::data_of(recording).keyframes.front());
    });
    if (error.empty()) error = impl->playhead.verification().error;
    if (!error.empty()) return Failure{std::move(error)};
    return Playback(std::move(impl));
}

Playback::Playback(std::unique_ptr<Impl> impl) noexcept : impl_(std::move(impl)) {}
Playback::Playback(Playback&&) noexcept = default;
Playback& Playback::operator=(Playback&&) noexcept = default;
Playback::~Playback() = default;

void Playback::update(Time now) {
    const Duration gap = std::clamp(now - impl_->last_update.value_or(now), Duration::zero(), longest_gap);
    impl_->last_update = now;
    const std::chrono::duration<double> played = gap * impl_->speed;
    impl_->time += std::chrono::round<Duration>(played);
    impl_->fraction += played.count() * timeline().clock().tick_rate;

    impl_->play([&] {
        impl_->playhead.timeline().reconcile();
        for (; impl_->fraction > 1 && !finished(); impl_->fraction -= 1) impl_->playhead.step(true);
    });
    impl_->fraction = std::min(impl_->fraction, 1.0);
}

void Playback::set_speed(double speed) {
    if (std::isnan(speed) || speed < 0 || speed > max_speed)
        detail::fail("a playback's speed must be from 0 to 1,000. To go back, seek().");
    impl_->speed = speed;
}

double Playback::fraction() const noexcept {
    return impl_->fraction;
}

Time Playback::time() const noexcept {
    return impl_->time;
}

bool Playback::step() {
    if (impl_->playhead.finished()) return false;
    impl_->play([&] { impl_->playhead.step(false); });
    impl_->fraction = 1;
    return true;
}

bool Playback::finished() const noexcept {
    return impl_->playhead.finished();
}

Status Playback::seek(Frame frame, std::optional<std::size_t> segment) {
    detail::Playhead& playhead = impl_->playhead;
    const std::vector<Segment>& segments = playhead.recording().info.segments;
    const std::optional<std::size_t> found = segment_with(segments, frame, segment);
    if (!found)
        return frame < segments[std::min(segment.value_or(0), segments.size() - 1)].first ? Status::too_old
                                                                                          : Status::too_far;

    impl_->play([&] {
        playhead.enter(keyframe_before(playhead.recording(), *found, frame));
        despawn_clients_own(playhead.timeline());
        while (timeline().frame() < frame && !playhead.finished()) playhead.step(true);
    });
    impl_->fraction = 1;
    return timeline().frame() == frame ? Status::ok : Status::malformed;
}

std::size_t Playback::segment() const noexcept {
    return impl_->playhead.segment();
}

const Timeline& Playback::timeline() const noexcept {
    return impl_->playhead.timeline();
}

bool Playback::predicted() const noexcept {
    return impl_->playhead.predicted();
}

const Verification& Playback::verification() const noexcept {
    return impl_->playhead.verification();
}

Verification verify(const Game& game, const Recording& recording) {
    Result<Playback> playback = Playback::start(game, recording);
    if (!playback) return {.error = playback.error()};
    while (playback->step()) {
    }
    return playback->verification();
}

std::string to_string(const Verification& verification) {
    const std::string frames = std::to_string(verification.frames) + " frames";
    if (verification.desync) return to_string(*verification.desync);
    if (!verification.error.empty()) return "Playback failed: " + verification.error + ".";
    if (verification.compared_frames == 0) return "Played " + frames + ", of which none could be compared.";
    return "Played " + frames + ". All " + std::to_string(verification.compared_frames) +
           " checksums matched.";
}

std::ostream& operator<<(std::ostream& out, const Verification& verification) {
    return out << to_string(verification);
}

} // namespace timewarp
