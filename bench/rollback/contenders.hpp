#pragma once

#include "harness/trial.hpp"
#include "rollback/work.hpp"

/// Each starts with a full window. In one run a fact arrives `depth` frames back, and the contender restores
/// that frame, replays to the present and makes one fresh frame.
namespace bench {

/// Systems take whole columns as spans.
[[nodiscard]] Entry timewarp_entry(const Work& work);

/// Systems use World::each() instead.
[[nodiscard]] Entry timewarp_each_entry(const Work& work);

/// Raw arrays in one block, copied by one memcpy in each frame.
[[nodiscard]] Entry floor_entry(const Work& work);

/// Raw arrays, with a ring of past values for each entity and component.
[[nodiscard]] Entry rings_entry(const Work& work);

/// Raw arrays, with a hash map of past values for each frame and component.
[[nodiscard]] Entry maps_entry(const Work& work);

/// An EnTT registry, with a snapshot through Cereal's binary archive for each frame. Only if EnTT was found.
[[nodiscard]] Entry entt_entry(const Work& work);

/// Rolls back a `Game` that has step(frame), save(frame), restore(now, frame), correct(frame, health) and
/// state().
template <class Game> class ByHand final : public Contender {
public:
    explicit ByHand(const Work& work) : depth_(work.depth), game_(work) {
        game_.save(0);
        while (now_ < work.window) make(++now_);
    }

    void run() override {
        Frame frame = now_ - depth_;
        game_.restore(now_, frame);
        game_.correct(frame, true_health(frame));
        for (++now_; frame < now_;) make(++frame);
    }

    std::uint64_t state() override { return game_.state(); }

private:
    void make(Frame frame) {
        game_.step(frame);
        game_.save(frame);
    }

    Frame depth_;
    Frame now_ = 0;
    Game game_;
};

/// A T for each state that the window holds.
template <class T> class ByFrame {
public:
    explicit ByFrame(const Work& work) : slots_(static_cast<std::size_t>(work.window) + 1) {}

    [[nodiscard]] T& operator[](Frame frame) noexcept {
        return slots_[static_cast<std::size_t>(frame) % slots_.size()];
    }

private:
    std::vector<T> slots_;
};

} // namespace bench
