#pragma once

#include "present/confirmed_view.hpp"
#include "present/space.hpp"

#include <functional>
#include <vector>

namespace timewarp::detail {

/// Where the display stands at one update.
struct DisplayMoment {
    Duration elapsed{};        ///< Since the last update.
    double elapsed_frames = 0; ///< The same, in frames.
    double fraction = 1;
    bool snapped = false; ///< The clock has moved in a way that `elapsed` does not explain.
};

/// One smoothed value of every entity that has a component.
///
/// It notes each value at the end of every fresh frame and after every correction. So it tells motion from
/// error without any history, however many frames and rollbacks pass between two draws.
class Track {
public:
    using Read = std::function<Numbers(const void* component)>;

    Track(const TypeKey& type, Read read, const SmoothingOptions& options);

    void set_options(const SmoothingOptions& options);

    /// Forgets every entity.
    void restart() noexcept;
    void line_up(const World& world);
    /// The world has moved on by a frame.
    void advanced(const Timeline& timeline);
    /// The world has changed in place, and so has its history from `first_changed` on.
    void corrected(const Timeline& timeline, Frame first_changed);

    void draw(const Timeline& timeline, const ConfirmedView& view, const DisplayMoment& moment);
    [[nodiscard]] std::span<const DrawnValue> drawn() const noexcept { return drawn_; }

private:
    struct Prediction {
        Entity entity;
        Numbers value{}; ///< At the clock.
        Numbers back{};  ///< The step to where the frame's motion began.
        Numbers error{}; ///< The step that undoes the corrections since the last draw.
        std::uint8_t teleports = 0;
        bool jumped = false;    ///< Since the last draw.
        Frame jump_frame = -1;  ///< Its latest teleport was in this frame or before,
        double jump_length = 0; ///< and went this far.
    };

    template <class Change> void take_in(const World& world, const Change& change);
    void jump(Prediction& prediction, const Numbers& value, Frame frame) const noexcept;

    /// Fills a blank `drawn` where it lies: a copy would wait for the writes that made it.
    void draw_predicted(DrawnValue& drawn, const Prediction& prediction, const DrawnValue* last,
                        const DisplayMoment& moment) const noexcept;
    [[nodiscard]] DrawnValue draw_confirmed(const Timeline& timeline, const ConfirmedView& view,
                                            Entity entity, const Numbers& value,
                                            const DisplayMoment& moment) const;
    [[nodiscard]] Numbers offset_to_resume(const DrawnValue& last, const Numbers& value, const Numbers& back,
                                           const DisplayMoment& moment) const noexcept;
    void place(DrawnValue& drawn, const Numbers& back, const DisplayMoment& moment) const noexcept;

    TypeKey type_;
    Read read_;
    SmoothingOptions options_;
    Space space_;
    std::vector<Prediction> predictions_; ///< This and the rest are in ascending id.
    std::vector<Prediction> earlier_predictions_;
    std::vector<DrawnValue> drawn_;
    std::vector<DrawnValue> last_drawn_;
};

} // namespace timewarp::detail
