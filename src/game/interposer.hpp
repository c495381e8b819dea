#pragma once

#include <timewarp/game/detail/rules.hpp>
#include <timewarp/world/type_key.hpp>

#include <algorithm>

namespace timewarp::detail {

/// A local that acts between the systems of each frame, so that a session can carry what only the authority
/// does there to its clients. A *place* is how many of the writing systems that every machine has come first.
class Interposer {
public:
    Interposer() = default;
    Interposer(const Interposer&) = delete;
    Interposer& operator=(const Interposer&) = delete;
    virtual ~Interposer() = default;

    /// The world has the frame's edits, and no system has run.
    virtual void on_frame(Frame frame, World& world) = 0;
    /// The frame has come to a place after the first. The entities that it changes are listed, unless
    /// `changed` is null.
    virtual void on_place(std::size_t /*place*/, World& /*world*/, std::vector<Entity>* /*changed*/) {}

    /// Around each authority-only system that runs.
    virtual void before_authority(World& /*world*/) {}
    virtual void after_authority(std::size_t /*place*/, World& /*world*/) {}

    /// Whether it changes `frame`, which the frame's inputs and edits are then not enough to make again.
    [[nodiscard]] virtual bool changes(Frame /*frame*/) const noexcept { return false; }
};

[[nodiscard]] inline bool has_interposer(const Rules& rules) noexcept {
    return std::ranges::count(rules.locals, type_key<Interposer>, &LocalType::key) != 0;
}

} // namespace timewarp::detail
