#pragma once

#include "rollback/phase.hpp"

#include <timewarp/game/frame_inputs.hpp>
#include <timewarp/rollback/rollback.hpp>

#include <algorithm>
#include <array>

namespace timewarp::detail {

/// Gathers the contradictions that one reconcile finds: how far back they reach, how far forward, and the
/// earliest as the cause.
class Mismatch {
public:
    /// The cause is written to `cause`, and only if there is one.
    explicit Mismatch(RollbackCause& cause) noexcept : cause_(&cause) {}

    void clear() noexcept {
        first_ = none;
        last_changed_ = 0;
    }

    explicit operator bool() const noexcept { return first_ != none; }

    /// The earliest phase that must run again.
    [[nodiscard]] Phase first() const noexcept { return first_; }

    /// The latest frame that has other inputs or facts than it last ran with.
    [[nodiscard]] Frame last_changed() const noexcept { return last_changed_; }

    /// Whether a replay will pass `phase` whatever else is found.
    [[nodiscard]] bool spans(Phase phase) const noexcept {
        return first_ < phase && frame_of(phase) <= last_changed_;
    }

    void input(Frame frame, Player player, const EncodedInput& predicted, const EncodedInput& actual) {
        last_changed_ = std::max(last_changed_, frame + 1); // The next frame sees it as the previous input.
        if (systems_of(frame) < first_) blame_input(frame, player, predicted.bytes(), actual.bytes());
    }
    void commands(Frame frame);

    /// Either value may be null. With the type Schema::alive() it is about the entity's existence.
    void fact(Frame frame, const StateType& type, Entity entity, const void* predicted, const void* actual);

    /// Everything from `first` on must run again, with no early stop.
    void request(Phase first);

private:
    static constexpr Phase none = INT64_MAX;

    void blame_input(Frame frame, Player player, ByteView predicted, ByteView actual);
    /// Whether this is now the cause, in which case it has been started with no values.
    bool note(Phase first, Frame last_changed, RollbackCause::Kind kind) noexcept;
    [[nodiscard]] ByteView encode(const StateType& type, const void* value);

    RollbackCause* cause_;
    Phase first_ = none;
    Frame last_changed_ = 0;
    // The memory of the cause's values while it has none.
    Encoded spare_predicted_;
    Encoded spare_actual_;
    std::array<std::byte, 64> small_scratch_{};
    Bytes scratch_;
};

} // namespace timewarp::detail
