#pragma once

#include "rollback/frame_facts.hpp"
#include "rollback/history.hpp"
#include "rollback/mismatch.hpp"

namespace timewarp::detail {

/// Compares the new facts of one frame with the state that was predicted for it.
class FactCheck {
public:
    FactCheck(const Schema& schema, const History& history, Frame frame, bool tolerant,
              Mismatch& mismatch) noexcept
        : schema_(&schema), history_(&history), frame_(frame), tolerant_(tolerant), mismatch_(&mismatch) {}

    /// Notes the first that contradicts it, if any does. None is news afterwards.
    void operator()(FrameFacts& facts, std::span<ValueCoder> coders);

    /// Whether a fact differed, but within its type's tolerance.
    [[nodiscard]] bool tolerated() const noexcept { return tolerated_; }

private:
    [[nodiscard]] bool agrees(FrameFacts::Whole& whole);
    [[nodiscard]] bool agrees(const Fact& fact, const void* value);

    /// A snapshot that matches the state still goes before the frame's other facts, and so may change whom
    /// they despawn and with what. If so, this notes a mismatch.
    [[nodiscard]] bool may_reorder_deaths(FrameFacts& facts);

    /// Judges two values that are known to differ.
    [[nodiscard]] bool tolerate(const StateType& type, Entity entity, const void* predicted,
                                const void* actual);

    const Schema* schema_;
    const History* history_;
    Frame frame_;
    bool tolerant_;
    bool tolerated_ = false;
    Mismatch* mismatch_;
};

} // namespace timewarp::detail
