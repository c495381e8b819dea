#include "rollback/timeline_game.hpp"

#include "rollback/contenders.hpp"

#include <timewarp/game/game.hpp>

namespace tw = timewarp;

namespace bench {
namespace {

constexpr tw::Entity parent = tw::Entity::from_id(0);

tw::Entity dense_id(std::uint32_t place) {
    return tw::Entity::from_id(place);
}

tw::Entity spawn_child(tw::World& world, const Body& body) {
    return world.spawn_by(parent, body.position, body.velocity, body.rotation, body.health);
}

void step_columns(tw::World& world, const tw::Step& /*step*/) {
    step(world.column<Position>(), world.column<Velocity>(), world.column<Rotation>(),
         world.column<Health>());
}

void step_each(tw::World& world, const tw::Step& /*step*/) {
    world.each<Position, Velocity>([](Position& position, Velocity& velocity) { step(position, velocity); });
    world.each<Rotation>([](Rotation& rotation) { step(rotation); });
    world.each<Health>([](Health& health) { step(health); });
}

class OnTimeline final : public Contender {
public:
    OnTimeline(const Work& work, Sweep sweep) : game_(work, sweep) {}

    void run() override { game_.correct_and_advance(); }
    std::uint64_t state() override { return game_.state(); }

private:
    TimelineGame game_;
};

} // namespace

TimelineGame::TimelineGame(const Work& work, Sweep sweep)
    : work_(work), handles_(work), timeline_(make_game(sweep), {.window = work.window}) {
    while (timeline_.frame() < work.window) timeline_.advance();
}

void TimelineGame::correct_and_advance() {
    const Frame frame = timeline_.frame() - work_.depth;
    if (work_.change == Change::churn) handles_.rewind(timeline_.frame(), frame);
    const std::uint64_t replayed_before = timeline_.stats().resimulated_frames;

    const tw::Status status = timeline_.insert_at(frame, handles_[corrected_place], true_health(frame));
    timeline_.advance();

    const auto replayed = static_cast<Frame>(timeline_.stats().resimulated_frames - replayed_before);
    require(status == tw::Status::ok && replayed == work_.depth, "timewarp did not replay every frame");
}

std::uint64_t TimelineGame::state() const {
    std::uint64_t sum = 0;
    timeline_.world().each<Position, Velocity, Rotation, Health>(
        [&](const Position& p, const Velocity& v, const Rotation& r, const Health& h) {
            sum += digest({p, v, r, h});
        });
    return sum;
}

tw::Game TimelineGame::make_game(Sweep sweep) {
    tw::Game game({.tick_rate = 120});
    game.component<Position>("Position");
    game.component<Velocity>("Velocity");
    game.component<Rotation>("Rotation");
    game.component<Health>("Health");
    game.setup([this](tw::World& world) { set_up(world); });
    if (work_.change == Change::scattered) {
        game.system("step",
                    [this](tw::World& world, const tw::Step& step) { step_picked(world, step.frame()); });
    } else {
        game.system("step", sweep == Sweep::columns ? step_columns : step_each);
    }
    if (work_.change == Change::churn) {
        game.system("replace",
                    [this](tw::World& world, const tw::Step& step) { replace_picked(world, step.frame()); });
    }
    return game;
}

void TimelineGame::set_up(tw::World& world) {
    if (work_.ids == Ids::spawn_by) world.spawn_as(parent);
    for (std::uint32_t place = 0; place < work_.entities; ++place) {
        const Body body = new_body(place, 0);
        handles_.add(work_.ids == Ids::spawn_by ? spawn_child(world, body)
                                                : world.spawn_as(dense_id(place), body.position,
                                                                 body.velocity, body.rotation, body.health));
    }
}

void TimelineGame::step_picked(tw::World& world, Frame frame) const {
    each_picked(work_, frame, [&](std::uint32_t place) {
        const tw::Entity entity = work_.ids == Ids::from_id ? dense_id(place) : handles_[place];
        step(world.modify<Position>(entity), world.modify<Velocity>(entity), world.modify<Rotation>(entity),
             world.modify<Health>(entity));
    });
}

void TimelineGame::replace_picked(tw::World& world, Frame frame) {
    handles_.replace_picked(work_, frame, [&](std::uint32_t place, tw::Entity old) {
        world.despawn(old);
        return spawn_child(world, new_body(place, frame));
    });
}

Entry timewarp_entry(const Work& work) {
    return entry<OnTimeline>("timewarp", work, Sweep::columns);
}

Entry timewarp_each_entry(const Work& work) {
    return entry<OnTimeline>("timewarp, by each()", work, Sweep::each);
}

} // namespace bench
