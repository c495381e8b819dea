#include "rollback/frame_facts.hpp"

#include "world/lifecycle.hpp"
#include "world/snapshots.hpp"

#include <algorithm>
#include <tuple>

namespace timewarp::detail {
namespace {

auto subject_of(const Fact& fact) noexcept {
    return std::pair(fact.entity, fact.type);
}

void apply_value(Store& store, Column& column, Entity entity, const void* value) {
    // A value that matches is left alone, and so keeps what a wire-only field holds off its grid.
    const void* held = column.find(entity);
    if (held == nullptr || mismatch(column.type().info, Sameness::encoding, held, value, 1) == 0) {
        put(store, column, entity, value);
    }
}

} // namespace

void FrameFacts::add(Fact fact, ByteView value) {
    sorted_ = sorted_ && (singles_.all().empty() || subject_of(singles_.all().back()) < subject_of(fact));
    fact.arrival = arrivals_++;
    singles_.add(fact, value);
}

void FrameFacts::add(SnapshotData* snapshot) {
    std::erase_if(snapshots_, [&](const Whole& earlier) {
        const bool replaced = earlier.snapshot->coverage == snapshot->coverage;
        if (replaced) pool_->give(earlier.snapshot);
        return replaced;
    });
    make_room_for_snapshots();
    snapshots_.push_back({snapshot, true});
}

std::span<FrameFacts::Record> FrameFacts::singles() {
    if (!sorted_) sort();
    return singles_.all();
}

const FrameFacts::Record* FrameFacts::find(Entity entity, TypeId type) {
    const std::span<Record> facts = singles();
    const auto found = std::ranges::lower_bound(facts, std::pair(entity, type), {}, subject_of);
    return found != facts.end() && subject_of(*found) == std::pair(entity, type) ? &*found : nullptr;
}

void FrameFacts::apply(Store& store, std::span<ValueCoder> coders, FunctionRef<void(Entity)> make_alive) {
    for (Whole& whole : snapshots_) {
        apply_snapshot(store, *whole.snapshot, make_alive);
        whole.news = whole.in_history = false;
    }
    const Column& outside = store.column(store.schema().outside_rollback());
    const auto exempt = [&](Entity entity) { return outside.find(entity) != nullptr; };
    const auto each = [&](Fact::Kind kind, const auto& apply_one) {
        for (Record& fact : singles()) {
            if (fact.kind != kind) continue;
            if (!exempt(fact.entity)) apply_one(fact);
            fact.news = fact.retracts = false;
        }
    };
    each(Fact::Kind::value, [&](const Record& fact) {
        if (fact.entity && !store.alive(fact.entity)) make_alive(fact.entity);
        apply_value(store, store.column(fact.type), fact.entity,
                    coders[fact.type].decode(value(fact), Precision::exact));
    });
    each(Fact::Kind::absence, [&](const Record& fact) { store.column(fact.type).remove(fact.entity); });
    each(Fact::Kind::gone, [&](const Record& fact) {
        if (store.alive(fact.entity)) despawn_by_fact(store, fact.entity, exempt);
    });
}

void FrameFacts::clear() noexcept {
    for (const Whole& whole : snapshots_) pool_->give(whole.snapshot);
    snapshots_.clear();
    singles_.clear();
    sorted_ = true;
    arrivals_ = 0;
}

void FrameFacts::sort() {
    std::vector<Record>& facts = singles_.all();
    std::sort(facts.begin(), facts.end(), [](const Fact& a, const Fact& b) {
        return std::tie(a.entity, a.type, a.arrival) < std::tie(b.entity, b.type, b.arrival);
    });
    std::size_t kept = 0;
    for (Record fact : facts) {
        if (kept != 0 && subject_of(facts[kept - 1]) == subject_of(fact)) {
            const Record& earlier = facts[--kept];
            if (earlier.kind == fact.kind && std::ranges::equal(value(earlier), value(fact))) {
                fact = earlier;
            } else {
                fact.retracts = earlier.kind == Fact::Kind::value || earlier.retracts;
            }
        }
        facts[kept++] = fact;
    }
    facts.resize(kept);
    sorted_ = true;
}

} // namespace timewarp::detail
