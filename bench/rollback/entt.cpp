#include "rollback/contenders.hpp"

#include <cereal/archives/binary.hpp>
#include <entt/entity/registry.hpp>
#include <entt/entity/snapshot.hpp>

#include <sstream>

namespace bench {
namespace {

/// Its streams and its registry keep their memory from frame to frame.
class Registry {
public:
    explicit Registry(const Work& work) : work_(work), handles_(work), frames_(work) {
        for (std::uint32_t place = 0; place < work.entities; ++place) handles_.add(spawn(new_body(place, 0)));
    }

    void step(Frame frame) {
        const auto view = bodies();
        if (work_.change == Change::scattered) {
            each_picked(work_, frame, [&](std::uint32_t place) {
                auto [position, velocity, rotation, health] = view.get(handles_[place]);
                bench::step(position, velocity, rotation, health);
            });
            return;
        }
        view.each([](Position& p, Velocity& v, Rotation& r, Health& h) { bench::step(p, v, r, h); });
        if (work_.change != Change::churn) return;
        handles_.replace_picked(work_, frame, [&](std::uint32_t place, entt::entity old) {
            registry_.destroy(old);
            return spawn(new_body(place, frame));
        });
    }

    void save(Frame frame) {
        cereal::BinaryOutputArchive archive(frames_[frame].seekp(0));
        transfer(entt::snapshot(registry_), archive);
    }

    void restore(Frame now, Frame frame) {
        handles_.rewind(now, frame);
        registry_.clear();
        registry_.storage<entt::entity>().clear();
        cereal::BinaryInputArchive archive(frames_[frame].seekg(0));
        transfer(entt::snapshot_loader(registry_), archive);
    }

    /// The frame is not saved again, because no later fact of this benchmark goes back to it.
    void correct(Frame /*frame*/, Health health) {
        registry_.get<Health>(handles_[corrected_place]) = health;
    }

    [[nodiscard]] std::uint64_t state() {
        std::uint64_t sum = 0;
        bodies().each([&](Position& p, Velocity& v, Rotation& r, Health& h) { sum += digest({p, v, r, h}); });
        return sum;
    }

private:
    entt::view<entt::get_t<Position, Velocity, Rotation, Health>> bodies() {
        return registry_.view<Position, Velocity, Rotation, Health>();
    }

    static void transfer(auto snapshot, auto& archive) {
        snapshot.template get<entt::entity>(archive);
        snapshot.template get<Position>(archive);
        snapshot.template get<Velocity>(archive);
        snapshot.template get<Rotation>(archive);
        snapshot.template get<Health>(archive);
    }

    entt::entity spawn(const Body& body) {
        const entt::entity entity = registry_.create();
        registry_.emplace<Position>(entity, body.position);
        registry_.emplace<Velocity>(entity, body.velocity);
        registry_.emplace<Rotation>(entity, body.rotation);
        registry_.emplace<Health>(entity, body.health);
        return entity;
    }

    Work work_;
    entt::registry registry_;
    Handles<entt::entity> handles_;
    ByFrame<std::stringstream> frames_;
};

} // namespace

Entry entt_entry(const Work& work) {
    return entry<ByHand<Registry>>("EnTT + Cereal", work);
}

} // namespace bench
