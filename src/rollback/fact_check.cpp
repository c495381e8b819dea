#include "rollback/fact_check.hpp"

#include "world/builtins.hpp"
#include "world/copying.hpp"
#include "world/covered.hpp"
#include "world/room.hpp"

#include <algorithm>

namespace timewarp::detail {
namespace {

/// Whether both are small and have the same bits in each field that `serialize` lists, as a column that was
/// predicted right usually has.
bool identical(ColumnView a, ColumnView b) {
    if (a.ids.size() != b.ids.size()) return false;
    if (a.ids.empty()) return true;
    const TypeInfo& type = a.values->type();
    const std::size_t bytes = a.ids.size() * type.size;
    if (!type.trivially_copyable || bytes > small_column_bytes || !same_ids(a.ids, b.ids)) return false;
    if (type.lifetime->stateless || std::memcmp(a.values->data(), b.values->data(), bytes) == 0) return true;
    // What differs may be padding, or a field that is not listed.
    return mismatch(type, Sameness::exact, a.values->data(), b.values->data(), a.ids.size()) == a.ids.size();
}

} // namespace

void FactCheck::operator()(FrameFacts& facts, std::span<ValueCoder> coders) {
    bool agreed = true;
    for (FrameFacts::Whole& whole : facts.snapshots()) {
        if (agreed && whole.news) agreed = agrees(whole) && !may_reorder_deaths(facts);
        whole.news = false;
    }
    for (FrameFacts::Record& fact : facts.singles()) {
        if (agreed && fact.news) {
            const bool valued = fact.kind == Fact::Kind::value;
            agreed = agrees(fact,
                            valued ? coders[fact.type].decode(facts.value(fact), Precision::exact) : nullptr);
        }
        fact.news = false;
    }
}

bool FactCheck::may_reorder_deaths(FrameFacts& facts) {
    const Graves* buried = history_->graves().dug_in(facts_of(frame_));
    if (buried == nullptr || (facts.snapshots().size() == 1 && facts.singles().empty())) return false;
    mismatch_->fact(frame_, (*schema_)[schema_->alive()], buried->all().front().entity, nullptr, nullptr);
    return true;
}

bool FactCheck::agrees(FrameFacts::Whole& whole) {
    const SnapshotData& snapshot = *whole.snapshot;
    bool all_identical = true;
    const std::span<const Entity> exempt = history_->view(frame_, schema_->outside_rollback()).ids;
    const Covered covered(*schema_, snapshot.coverage, exempt);
    const auto column_agrees = [&](const StateType& type) {
        const ColumnView predicted = history_->view(frame_, type.id);
        const ColumnView stated = snapshot.columns[type.id].view();
        if (identical(predicted, stated)) return true;
        all_identical = false;
        return visit_differences(predicted, stated, covered.sameness(),
                                 [&](Entity entity, const void* ours, const void* theirs) {
                                     return !covered(entity) || tolerate(type, entity, ours, theirs);
                                 });
    };
    // Existence goes first, as the better cause: a missing entity lacks all its components too.
    if (!column_agrees((*schema_)[schema_->alive()])) return false;
    const bool agreed = std::ranges::all_of(schema_->types(), [&](const StateType& type) {
        return type.id == schema_->alive() || !covered(type) || column_agrees(type);
    });
    whole.in_history = all_identical && exempt.empty() && snapshot.coverage == Coverage{};
    return agreed;
}

bool FactCheck::agrees(const Fact& fact, const void* value) {
    if (history_->find(frame_, fact.entity, schema_->outside_rollback()) != nullptr) return true;
    const StateType& type = (*schema_)[fact.type];
    const void* predicted = history_->find(frame_, fact.entity, fact.type);
    if (predicted != nullptr && value != nullptr) {
        // The value that it replaces may have left in a wire-only field what this one would not.
        const Sameness sameness = fact.retracts ? Sameness::exact : Sameness::encoding;
        return mismatch(type.info, sameness, predicted, value, 1) == 1 ||
               tolerate(type, fact.entity, predicted, value);
    }
    if (value != nullptr && history_->find(frame_, fact.entity, schema_->alive()) == nullptr) {
        const Alive alive;
        return tolerate((*schema_)[schema_->alive()], fact.entity, nullptr, &alive);
    }
    // An absence that the state bears out may still change what the frame's other facts made or buried.
    const Graves* buried = history_->graves().dug_in(facts_of(frame_));
    const bool matters = fact.kind == Fact::Kind::absence &&
                         (fact.retracts || (buried != nullptr && buried->find(fact.entity) != nullptr));
    return (predicted == value && !matters) || tolerate(type, fact.entity, predicted, value);
}

bool FactCheck::tolerate(const StateType& type, Entity entity, const void* predicted, const void* actual) {
    if (tolerant_ && type.tolerance && predicted != nullptr && actual != nullptr &&
        type.tolerance(predicted, actual)) {
        tolerated_ = true;
        return true;
    }
    mismatch_->fact(frame_, type, entity, predicted, actual);
    return false;
}

} // namespace timewarp::detail
