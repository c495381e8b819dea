#pragma once

#include "game/call_system.hpp"
#include "game/interposer.hpp"
#include "game/locals.hpp"
#include "world/value_coder.hpp"

#include <timewarp/game/step.hpp>
#include <timewarp/world/world.hpp>

#include <memory>
#include <vector>

namespace timewarp::detail {

/// Whether `bytes` can be the TimelineOptions::config of this game. Any bytes are safe to pass.
[[nodiscard]] bool valid_config(const Rules& rules, ByteView bytes);

/// The default value, with no flag set. Copies of it have room for any input that holds no container.
[[nodiscard]] PlayerInput idle_input(const Rules& rules);

/// A coder for each type, by its place.
[[nodiscard]] std::vector<ValueCoder> value_coders(const NamedTypes& types);

/// A world and its locals under one game's rules. It runs frames and knows nothing of history.
class Simulation {
public:
    /// Builds state 0. Only an `authority` runs authority-only systems.
    Simulation(std::shared_ptr<const Rules> rules, bool authority, std::uint64_t seed, ByteView config);

    [[nodiscard]] const std::shared_ptr<const Rules>& rules() const noexcept { return rules_; }
    [[nodiscard]] World& world() noexcept { return world_; }
    [[nodiscard]] const World& world() const noexcept { return world_; }
    [[nodiscard]] Locals& locals() noexcept { return locals_; }
    [[nodiscard]] const Locals& locals() const noexcept { return locals_; }

    /// By TypeId.
    [[nodiscard]] std::span<ValueCoder> state_coders() noexcept { return state_coders_; }
    [[nodiscard]] std::span<ValueCoder> command_coders() noexcept { return command_coders_; }
    [[nodiscard]] std::span<ValueCoder> effect_coders() noexcept { return effect_coders_; }
    [[nodiscard]] ValueCoder& join_coder() noexcept { return join_coder_; }

    using AfterSystem = FunctionRef<void(std::string_view name)>;

    /// Runs the systems on a world that has the frame's edits, and rounds it. `after_system` may be null.
    void run_frame(const FrameContext& context, const AfterSystem* after_system);

    /// Rounds what was changed from outside the systems, and tells the locals. They then save, or, if
    /// `saved_state_changed`, load.
    void settle(bool saved_state_changed);

private:
    [[nodiscard]] bool runs(const System& system, bool replaying) const;
    void run_system(const SystemCall& call, const WatchStep& step, const AfterSystem* after_system);
    void run_systems(const FrameContext& context, const AfterSystem* after_system);
    void run_interposed(const FrameContext& context, const AfterSystem* after_system);

    std::shared_ptr<const Rules> rules_;
    bool authority_;
    std::vector<SystemCall> calls_;
    World world_;
    Locals locals_;
    Interposer* interposer_ = nullptr; ///< Among the locals.
    std::vector<ValueCoder> state_coders_;
    std::vector<ValueCoder> command_coders_;
    std::vector<ValueCoder> effect_coders_;
    ValueCoder join_coder_;
};

} // namespace timewarp::detail
