#pragma once

#include "rollback/work.hpp"

#include <timewarp/rollback/timeline.hpp>

namespace bench {

/// How a system goes over every entity.
enum class Sweep : std::uint8_t { columns, each };

/// The work as a timewarp game, on a timeline that starts with a full window.
class TimelineGame {
public:
    explicit TimelineGame(const Work& work, Sweep sweep = Sweep::columns);
    TimelineGame(const TimelineGame&) = delete;
    TimelineGame& operator=(const TimelineGame&) = delete;

    [[nodiscard]] timewarp::Timeline& timeline() noexcept { return timeline_; }

    /// Gives the fact for `depth` frames ago, and advances.
    void correct_and_advance();

    [[nodiscard]] std::uint64_t state() const;

private:
    [[nodiscard]] timewarp::Game make_game(Sweep sweep);
    void set_up(timewarp::World& world);
    void step_picked(timewarp::World& world, Frame frame) const;
    void replace_picked(timewarp::World& world, Frame frame);

    Work work_;
    Handles<timewarp::Entity> handles_;
    timewarp::Timeline timeline_;
};

} // namespace bench
