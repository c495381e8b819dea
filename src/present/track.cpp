#include "present/track.hpp"

#include "world/builtins.hpp"

#include <algorithm>

namespace timewarp::detail {
namespace {

/// A correction that reaches back to a teleport, and is more than this share of its length, is taken to have
/// changed where the teleport went.
constexpr double redirected_share = 0.25;

/// Finds rows by entity in a list of ascending ids, for a caller that asks in that order too.
template <class Row> class Cursor {
public:
    explicit Cursor(std::span<const Row> rows) noexcept : next_(rows.data()), end_(next_ + rows.size()) {}

    [[nodiscard]] const Row* find(Entity entity) noexcept {
        while (next_ != end_ && id_of(*next_) < entity) ++next_;
        return next_ != end_ && id_of(*next_) == entity ? next_ : nullptr;
    }

private:
    static Entity id_of(Entity entity) noexcept { return entity; }
    static Entity id_of(const auto& row) noexcept { return row.entity; }

    const Row* next_;
    const Row* end_;
};

const DrawnValue* find_among(std::span<const DrawnValue> values, Entity entity) noexcept {
    const auto found = std::ranges::lower_bound(values, entity, {}, &DrawnValue::entity);
    return found != values.end() && found->entity == entity ? &*found : nullptr;
}

std::uint8_t teleports_at(const Timeline& timeline, Frame frame, Entity entity) {
    return timeline.history<TeleportCount>().at(frame, entity).value_or(TeleportCount{}).count;
}

} // namespace

Track::Track(const TypeKey& type, Read read, const SmoothingOptions& options)
    : type_(type), read_(std::move(read)), space_(options.geometry, options.full_turn) {
    if (!(options.full_turn > 0)) fail("SmoothingOptions::full_turn must be above zero.");
    set_options(options);
}

void Track::set_options(const SmoothingOptions& options) {
    if (options.half_life < Duration::zero() || options.large_half_life < Duration::zero()) {
        fail("A half-life in SmoothingOptions is negative. To turn smoothing off, set half_life to zero.");
    }
    if (!(options.large_error >= 0) || !(options.min_speed >= 0) || !(options.snap_beyond >= 0)) {
        fail("SmoothingOptions::large_error, min_speed and snap_beyond must be zero or more.");
    }
    options_ = options;
}

void Track::restart() noexcept {
    predictions_.clear();
    drawn_.clear();
}

/// Drops the predictions of entities that have gone, and adds those of the new.
void Track::line_up(const World& world) {
    const std::span<const Entity> entities = world.entities(type_);
    if (std::ranges::equal(entities, predictions_, {}, {}, &Prediction::entity)) return;

    earlier_predictions_.swap(predictions_);
    predictions_.clear();
    Cursor<Prediction> earlier(earlier_predictions_);
    for (const Entity entity : entities) {
        if (const Prediction* known = earlier.find(entity)) {
            predictions_.push_back(*known);
        } else {
            predictions_.push_back({.entity = entity,
                                    .value = read_(world.find(entity, type_)),
                                    .teleports = world.teleport_count(entity),
                                    .jumped = true});
        }
    }
}

/// Calls change(prediction, value, teleported) for each entity, just before its prediction takes the new
/// value.
template <class Change> void Track::take_in(const World& world, const Change& change) {
    line_up(world);
    const Column& values = store_of(world).column(type_);
    const ColumnView counts = store_of(world).column(type_key<TeleportCount>).view();
    const auto* const count = static_cast<const TeleportCount*>(counts.values->data());
    Cursor counted(counts.ids);
    std::size_t row = 0;
    for (Prediction& prediction : predictions_) {
        const Numbers value = read_(values.values()[row++]);
        const Entity* id = counted.find(prediction.entity);
        const std::uint8_t teleports = id != nullptr ? count[id - counts.ids.data()].count : std::uint8_t{0};
        change(prediction, value, teleports != prediction.teleports);
        prediction.value = value;
        prediction.teleports = teleports;
    }
}

void Track::jump(Prediction& prediction, const Numbers& value, Frame frame) const noexcept {
    prediction.back = {};
    prediction.jumped = true;
    prediction.jump_frame = frame;
    prediction.jump_length = length(space_.step(prediction.value, value));
}

void Track::advanced(const Timeline& timeline) {
    take_in(timeline.world(), [&](Prediction& prediction, const Numbers& value, bool teleported) {
        prediction.back = space_.step(value, prediction.value);
        if (teleported) jump(prediction, value, timeline.frame());
    });
}

void Track::corrected(const Timeline& timeline, Frame first_changed) {
    take_in(timeline.world(), [&](Prediction& prediction, const Numbers& value, bool teleported) {
        const Numbers error = space_.step(value, prediction.value);
        const bool redirected = first_changed <= prediction.jump_frame &&
                                length(error) > redirected_share * prediction.jump_length;
        prediction.error = space_.joined(error, prediction.error);
        if (redirected) prediction.jumped = true;
        if (teleported) jump(prediction, value, timeline.frame());
    });
}

void Track::draw(const Timeline& timeline, const ConfirmedView& view, const DisplayMoment& moment) {
    line_up(timeline.world()); // Edits may have made or removed entities since the last frame.
    last_drawn_.swap(drawn_);
    drawn_.clear();

    Cursor<DrawnValue> last(last_drawn_);
    for (Prediction& prediction : predictions_) {
        if (!view.holds(prediction.entity)) {
            draw_predicted(drawn_.emplace_back(), prediction, last.find(prediction.entity), moment);
        }
        prediction.error = {};
        prediction.jumped = false;
    }
    view.each(timeline, type_, [&](Entity entity, const void* component) {
        drawn_.push_back(draw_confirmed(timeline, view, entity, read_(component), moment));
    });
    if (!view.entities().empty()) std::ranges::sort(drawn_, {}, &DrawnValue::entity);
}

inline void Track::draw_predicted(DrawnValue& drawn, const Prediction& prediction, const DrawnValue* last,
                                  const DisplayMoment& moment) const noexcept {
    drawn.entity = prediction.entity;
    drawn.value = prediction.value;
    drawn.teleports = prediction.teleports;
    const Numbers back = scaled(prediction.back, 1 - moment.fraction);
    if (last != nullptr && !prediction.jumped && last->teleports == drawn.teleports) {
        drawn.offset = moment.snapped || last->confirmed
                           ? offset_to_resume(*last, space_.moved(drawn.value, back), prediction.back, moment)
                           : space_.joined(prediction.error, last->offset);
    }
    place(drawn, back, moment);
}

DrawnValue Track::draw_confirmed(const Timeline& timeline, const ConfirmedView& view, Entity entity,
                                 const Numbers& value, const DisplayMoment& moment) const {
    DrawnValue drawn{entity, value, {}, true, teleports_at(timeline, view.to(), entity)};
    Numbers span{};
    if (teleports_at(timeline, view.from(), entity) == drawn.teleports) {
        if (const void* from = timeline.find_at(view.from(), entity, type_))
            span = space_.step(value, read_(from));
    }
    const Numbers back = scaled(span, 1 - view.fraction());

    const DrawnValue* last = find_among(last_drawn_, entity);
    if (last != nullptr && last->teleports == drawn.teleports) {
        const auto frames = static_cast<double>(std::max<Frame>(1, view.to() - view.from()));
        drawn.offset = view.jumped() || !last->confirmed ? offset_to_resume(*last, space_.moved(value, back),
                                                                            scaled(span, 1 / frames), moment)
                                                         : last->offset;
    }
    place(drawn, back, moment);
    return drawn;
}

/// The offset from `value` to where the entity would be had it carried on from the last draw, at the speed
/// that one frame's step `back` shows.
Numbers Track::offset_to_resume(const DrawnValue& last, const Numbers& value, const Numbers& back,
                                const DisplayMoment& moment) const noexcept {
    return space_.step(value, space_.moved(last.value, scaled(back, -moment.elapsed_frames)));
}

/// Rotations do not commute. With the offset innermost, a correction leaves exactly the same result.
inline void Track::place(DrawnValue& drawn, const Numbers& back, const DisplayMoment& moment) const noexcept {
    drawn.offset = decayed(drawn.offset, moment.elapsed, options_);
    drawn.value = space_.moved(space_.moved(drawn.value, drawn.offset), back);
}

std::span<const DrawnValue> drawn_values(const Track& track) noexcept {
    return track.drawn();
}

const DrawnValue* find_drawn(const Track& track, Entity entity) noexcept {
    return find_among(track.drawn(), entity);
}

void set_options(Track& track, const SmoothingOptions& options) {
    track.set_options(options);
}

} // namespace timewarp::detail
