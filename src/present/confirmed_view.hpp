#pragma once

#include <timewarp/present/presenter.hpp>
#include <timewarp/rollback/timeline.hpp>

#include <vector>

namespace timewarp::detail {

/// The entities that are drawn from confirmed states, and the moment in the past at which they are.
///
/// That moment lies between two frames at which a confirmation ended. On a client those are the frames that
/// the server described; the ones between them are only as right as the client's own simulation.
class ConfirmedView {
public:
    explicit ConfirmedView(PresenterOptions options);

    /// Forgets the history, and starts again wherever the next update finds it.
    void restart() noexcept;
    void confirmed(const GameClock& clock);
    void update(const Timeline& timeline, double elapsed_frames);

    /// Ascending. Some may be dead in the present, and some not yet born in the past.
    [[nodiscard]] std::span<const Entity> entities() const noexcept { return entities_; }
    [[nodiscard]] bool holds(Entity entity) const noexcept;

    [[nodiscard]] double time() const noexcept { return time_; }
    [[nodiscard]] Frame from() const noexcept { return from_; }
    [[nodiscard]] Frame to() const noexcept { return to_; }
    /// How far time() is from from() to to().
    [[nodiscard]] double fraction() const noexcept;
    /// Whether the last update moved time() by a jump.
    [[nodiscard]] bool jumped() const noexcept { return jumped_; }

    /// The component at to(), or null. A type that has no history is read from the present.
    [[nodiscard]] const void* find(const Timeline& timeline, Entity entity, const TypeKey& type) const;

    /// Calls visit(entity, component) for each of entities() that has the component at to().
    template <class Visit>
    void each(const Timeline& timeline, const TypeKey& type, const Visit& visit) const {
        for (const Entity entity : entities_) {
            if (const void* component = find(timeline, entity, type)) visit(entity, component);
        }
    }

private:
    void steer(const GameClock& clock, double elapsed_frames);
    void find_frames(const GameClock& clock);
    void choose_entities(const Timeline& timeline);

    PresenterOptions options_;
    std::vector<Frame> stops_; ///< Where confirmations ended, ascending, within the window.
    std::vector<Entity> entities_;
    std::vector<Entity> chosen_;
    double time_ = 0;
    Frame from_ = 0;
    Frame to_ = 0;
    bool running_ = false;
    bool jumped_ = false;
};

} // namespace timewarp::detail
