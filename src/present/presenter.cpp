#include "present/confirmed_view.hpp"
#include "present/effect_ledger.hpp"
#include "present/presence.hpp"
#include "present/track.hpp"
#include "world/builtins.hpp"

#include <timewarp/present/presenter.hpp>

#include <algorithm>
#include <cmath>
#include <deque>

namespace timewarp {
namespace {

/// A clock that gains more than this on twice the time that has passed has snapped. Steering and an uneven
/// display never do.
constexpr double snap_frames = 2;

} // namespace

/// Passes what the timeline does to the parts that need to know.
class Presenter::Impl final : public TimelineListener {
public:
    explicit Impl(PresenterOptions options) : view(std::move(options)) {
        presences.emplace_back(type_key<detail::Alive>);
    }

    void follow(const Timeline& timeline) {
        if (followed() == &timeline) return;
        timeline.listen(*this);
        shown = false;
        replayed_.reset();
        view.restart();
        ledger.restart(timeline);
        for (detail::Track& track : tracks) {
            track.restart();
            track.line_up(timeline.world());
        }
    }

    void update(const Timeline& timeline, Time now, double fraction) {
        follow(timeline);
        const bool afresh = !shown;
        const detail::DisplayMoment moment = move_display(timeline.clock(), now, fraction);
        shown = true;

        view.update(timeline, moment.elapsed_frames);
        for (detail::Track& track : tracks) track.draw(timeline, view, moment);
        for (detail::Presence& presence : presences) presence.update(timeline, view, afresh);
        ledger.update(timeline.clock());
    }

    [[nodiscard]] const detail::Presence& presence_of(const TypeKey& type) const {
        const auto found = std::ranges::find(presences, type, &detail::Presence::type);
        if (found == presences.end()) {
            detail::fail("\"", type.name, "\" is not tracked. Call presenter.track<", type.name,
                         ">() before the first update.");
        }
        return *found;
    }

    detail::ConfirmedView view;
    detail::EffectLedger ledger;
    std::deque<detail::Track> tracks; ///< Handles point into it.
    std::vector<detail::Presence> presences;
    bool shown = false; ///< Whether there has been an update of the timeline that is followed.
    double display_time = 0;

private:
    struct Frames {
        Frame first;
        Frame last;
    };

    [[nodiscard]] detail::DisplayMoment move_display(const GameClock& clock, Time now, double fraction) {
        detail::DisplayMoment moment{.fraction = fraction};
        const double time = static_cast<double>(clock.frame - 1) + fraction;
        if (shown) {
            moment.elapsed = std::max(now - now_, Duration::zero());
            moment.elapsed_frames = std::chrono::duration<double>(moment.elapsed).count() * clock.tick_rate;
            moment.snapped = was_reset_ || time - display_time > 2 * moment.elapsed_frames + snap_frames;
        }
        now_ = now;
        display_time = time;
        was_reset_ = false;
        return moment;
    }

    void on_simulated(const Timeline& timeline, bool replayed) override {
        const Frame frame = timeline.frame();
        if (replayed) {
            const Frames so_far = replayed_.value_or(Frames{frame, frame});
            replayed_ = {std::min(so_far.first, frame), std::max(so_far.last, frame)};
            return;
        }
        for (detail::Track& track : tracks) track.advanced(timeline);
        ledger.ran(timeline, frame, frame);
    }

    void on_corrected(const Timeline& timeline, const Rollback& rollback) override {
        for (detail::Track& track : tracks) track.corrected(timeline, rollback.first_changed);
        if (replayed_) ledger.ran(timeline, replayed_->first, replayed_->last);
        replayed_.reset();
    }

    void on_reset(const Timeline& timeline) override {
        for (detail::Track& track : tracks) track.corrected(timeline, timeline.frame());
        was_reset_ = true;
        replayed_.reset();
        view.restart();
        ledger.reset(timeline.frame());
    }

    void on_confirmed(const Timeline& timeline, Frame, Frame) override { view.confirmed(timeline.clock()); }

    void on_authority_effects(const Timeline&, Frame through,
                              std::span<const EmittedEffect> effects) override {
        ledger.stated(through, effects);
    }

    Time now_{};
    bool was_reset_ = false;
    std::optional<Frames> replayed_; ///< By the rollback that is under way.
};

Presenter::Presenter(PresenterOptions options) : impl_(std::make_unique<Impl>(std::move(options))) {}
Presenter::Presenter(Presenter&& other) noexcept = default;
Presenter& Presenter::operator=(Presenter&& other) noexcept = default;
Presenter::~Presenter() = default;

detail::Track& Presenter::add_track(const TypeKey& type, std::function<detail::Numbers(const void*)> read,
                                    std::size_t coordinates, const SmoothingOptions& options) {
    if (options.geometry == Geometry::rotation && coordinates != 4) {
        detail::fail("Geometry::rotation is for quaternions, and the value of \"", type.name,
                     "\" does not have four numbers. For a heading, use Geometry::angle.");
    }
    return impl_->tracks.emplace_back(type, std::move(read), options);
}

Smoothed<std::array<double, 4>> Presenter::smooth(const TypeKey& type,
                                                  std::function<std::array<double, 4>(const void*)> get,
                                                  SmoothingOptions options) {
    return Smoothed<std::array<double, 4>>(add_track(type, std::move(get), 4, options));
}

void Presenter::track(const TypeKey& type) {
    if (std::ranges::count(impl_->presences, type, &detail::Presence::type) == 0)
        impl_->presences.emplace_back(type);
}

void Presenter::update(const Timeline& timeline, Time now, double fraction) {
    if (std::isnan(fraction))
        detail::fail("Presenter::update was given a fraction that is NaN. Pass 0 to 1.");
    impl_->update(timeline, now, std::clamp(fraction, 0.0, 1.0));
}

void Presenter::follow(const Timeline& timeline) {
    impl_->follow(timeline);
}

std::span<const Entity> Presenter::appeared() const noexcept {
    return impl_->presences.front().appeared();
}

std::span<const Entity> Presenter::vanished() const noexcept {
    return impl_->presences.front().vanished();
}

std::span<const Entity> Presenter::appeared(const TypeKey& type) const {
    return impl_->presence_of(type).appeared();
}

std::span<const Entity> Presenter::vanished(const TypeKey& type) const {
    return impl_->presence_of(type).vanished();
}

void Presenter::visit_effects(const TypeKey& type,
                              detail::FunctionRef<void(const Effect<ByteView>&)> visit) const {
    impl_->ledger.require(type);
    for (const auto& [news_type, effect] : impl_->ledger.news()) {
        if (news_type == type)
            visit({effect.phase, effect.id, effect.key, effect.frame, effect.value.bytes()});
    }
}

const void* Presenter::find(Entity entity, const TypeKey& type) const {
    if (!impl_->shown || impl_->followed() == nullptr) return nullptr;
    const Timeline& timeline = *impl_->followed();
    return impl_->view.holds(entity) ? impl_->view.find(timeline, entity, type)
                                     : timeline.world().find(entity, type);
}

double Presenter::predicted_time() const noexcept {
    return impl_->display_time;
}

double Presenter::confirmed_time() const noexcept {
    return impl_->view.time();
}

} // namespace timewarp
