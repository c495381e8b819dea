#pragma once

#include "pitch/window/sparks.hpp"

#include <timewarp/present/presenter.hpp>
#include <timewarp/rollback/timeline.hpp>

#include <map>
#include <optional>

namespace pitch {

/// The overlay's switches.
struct ViewOptions {
    bool prediction = true;     ///< Without it, everything is drawn from confirmed states.
    bool predict_others = true; ///< Without it, the other footballers are.
    bool smoothing = true;
    bool ghosts = false;
};

/// The moving parts of a match, as a Presenter shows them: footballers, balls, darts, shields and effects.
class Scene {
public:
    Scene();
    Scene(const Scene&) = delete;
    Scene& operator=(const Scene&) = delete;

    /// `you` is the footballer of the person at this window, if any.
    void update(const tw::Timeline& timeline, tw::Time now, double fraction, tw::Entity you,
                const ViewOptions& options);

    /// The effects of the last update.
    [[nodiscard]] std::span<const Cue> cues() const noexcept { return cues_; }

    /// Where an entity is drawn.
    [[nodiscard]] std::optional<Vec2> position(tw::Entity entity) const { return positions_.at(entity); }

    /// With the timeline of the last update.
    void draw(const Canvas& canvas, const tw::Timeline& timeline) const;

private:
    [[nodiscard]] bool from_confirmed(const tw::World& world, tw::Entity entity) const;
    void gather_cues();
    template <class T> void gather(Cue::Kind kind);
    void animate_shields(float seconds);

    void draw_ghosts(const Canvas& canvas, const tw::Timeline& timeline) const;
    void draw_footballer(const Canvas& canvas, const tw::Timeline& timeline, tw::Entity entity,
                         float facing) const;

    /// What is drawn for a ShieldPickup. It swells when that appears, and shrinks away after it has vanished.
    struct ShieldSprite {
        Vec2 position;
        float size = 0;
        bool present = true;
    };

    tw::Presenter presenter_;
    tw::Smoothed<Vec2> positions_;
    tw::Smoothed<float> facings_;
    ViewOptions options_;
    tw::Entity you_;
    std::optional<tw::Time> now_;
    float seconds_ = 0; ///< Since the first update, for animation.
    std::vector<Cue> cues_;
    Sparks sparks_;
    std::map<tw::Entity, ShieldSprite> shields_;
};

} // namespace pitch
