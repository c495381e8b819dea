#include "state/pass.hpp"

#include "state/records.hpp"

#include <algorithm>
#include <cstddef>
#include <cstring>

namespace timewarp::detail {
namespace {

/// Orders machines: the global one, and then by ascending id.
std::uint64_t rank(Entity machine) noexcept {
    return machine.id() + 1;
}

bool wants(const Observer& observer, Entity machine) noexcept {
    return observer.machines != (machine ? Machines::global : Machines::per_entity);
}

/// A status's flags and life in one word, which is zero if the machine is idle.
std::uint32_t activity(const std::byte* status) noexcept {
    static_assert(offsetof(MachineStatus, life) == offsetof(MachineStatus, updated) + 3);
    static_assert(MachineLife::running == MachineLife{});
    std::uint32_t word = 0;
    std::memcpy(&word, status + offsetof(MachineStatus, updated), sizeof word);
    return word;
}

/// So many machines are looked at with one branch.
constexpr std::size_t block = 8;

/// Whether any of `count` machines from `row` is not idle. This is all that an idle machine costs a pass.
inline bool any_active(const ValueArray& records, std::size_t status_offset, std::size_t row,
                       std::size_t count) noexcept {
    const auto* const first = static_cast<const std::byte*>(records[row]);
    const std::size_t stride = records.type().size;
    const auto activity_of = [&](std::size_t i) { return activity(first + i * stride + status_offset); };
    std::uint32_t any = 0;
    std::size_t done = 0;
    for (; done + block <= count; done += block) {
        for (std::size_t i = 0; i < block; ++i) any |= activity_of(done + i);
        if (any != 0) return true;
    }
    for (; done < count; ++done) any |= activity_of(done);
    return any != 0;
}

void list_active(const Column& column, std::size_t status_offset, std::vector<Entity>& active) {
    const ValueArray& records = column.values();
    const auto list = [&](std::size_t from, std::size_t to) {
        for (std::size_t row = from; row < to; ++row) {
            if (any_active(records, status_offset, row, 1)) active.push_back(column.rows()->ids()[row]);
        }
    };
    std::size_t row = 0;
    for (; row + block <= records.size(); row += block) {
        if (any_active(records, status_offset, row, block)) list(row, row + block);
    }
    list(row, records.size());
}

std::size_t status_offset_of(const StateNode& node) {
    ValueArray records(node.record);
    const void* const record = records.append_default();
    const auto* const status = reinterpret_cast<const std::byte*>(&status_of(node.ops->keys, record));
    return static_cast<std::size_t>(status - static_cast<const std::byte*>(record));
}

} // namespace

StatePass::StatePass(std::shared_ptr<const StateGraph> graph) : graph_(std::move(graph)) {
    // Enough that a small game never allocates, however late its first busy frame comes.
    constexpr std::size_t usual_machines = 64;
    due_.reserve(usual_machines);
    work_.reserve(graph_->size());
    for (const StateNode& node : *graph_) {
        Work& work = work_.emplace_back(Work{&node, status_offset_of(node), ValueArray(node.record)});
        const std::size_t room = node.per_entity() ? usual_machines : 2;
        work.records.reserve(room);
        work.found.reserve(room);
        for (std::vector<Entity>* list : {&work.woken, &work.departed, &work.restarted}) list->reserve(room);
    }
    homes_.reserve(2 * work_.size());
    departures_.reserve(work_.size());
}

void StatePass::find_columns(const World& world) {
    Store& store = store_of(world);
    homes_.clear();
    departures_.clear();
    for (const Work& work : work_) {
        const StateNode& node = *work.node;
        const auto add_home = [&](const TypeKey& key) {
            homes_.push_back({&store.column(key).values(), work.status_offset, node.record.size});
        };
        if (node.global()) add_home(node.ops->keys.record.as_resource());
        if (node.per_entity()) add_home(node.ops->keys.record);
        if (node.follows_departures()) departures_.push_back(&store.column(node.ops->departed));
    }
    world_ = &world;
}

bool StatePass::idle() const noexcept {
    std::uint32_t any = 0;
    for (const Home& home : homes_) {
        const std::size_t count = home.records->size();
        if (count < block) { // Too few to pay for setting up any_active()'s unrolled loops.
            for (std::size_t at = home.status_offset; at < count * home.stride; at += home.stride)
                any |= activity(static_cast<const std::byte*>(home.records->data()) + at);
        } else if (any_active(*home.records, home.status_offset, 0, count)) {
            return false;
        }
    }
    return any == 0 && std::ranges::all_of(departures_, &Column::empty);
}

void StatePass::run_machines(World& world, const Step& step) {
    // Clearing first, and not last, leaves nothing of a pass that an exception cut short.
    for (Work& work : work_) {
        work.records.clear();
        work.found.clear();
        for (std::vector<Entity>* list : {&work.woken, &work.departed, &work.restarted}) list->clear();
        work.all_woken = false;
    }
    for (Work& work : work_) update(world, step.frame(), work);
    for (std::size_t place = work_.size(); place-- > 0;) {
        deliver_exits(world, step, work_[place]);
        despawn_scoped(world, work_[place]);
    }
    for (const Work& work : work_) deliver_entries(world, step, work);
}

void StatePass::update(World& world, Frame frame, Work& work) {
    if (work.node->follows_departures()) collect_departures(world, work);
    list_due(world, work);
    for (const Entity machine : due_) {
        const bool woken =
            work.all_woken || std::binary_search(work.woken.begin(), work.woken.end(), machine);
        if (woken && dependency_restarted(world, *work.node->ops, machine)) restart(world, work, machine);
        update_machine(world, frame, work, machine, woken);
    }
    std::sort(work.found.begin(), work.found.end(), [](const Found& a, const Found& b) {
        return std::pair(rank(a.machine), a.record) < std::pair(rank(b.machine), b.record);
    });
}

void StatePass::collect_departures(World& world, Work& work) {
    const StateOps& state = *work.node->ops;
    for (const Entity stand_in : world.entities(state.departed)) {
        const void* record = world.find(stand_in, state.departed);
        if (record == nullptr) continue;
        if (const auto* of = world.find<StandIn>(stand_in)) {
            const bool entered = status_of(state.keys, record).life == MachineLife::running;
            note(work, {.machine = of->machine, .change = Change::removed, .exits = entered}, record);
            if (entered) work.departed.push_back(of->machine);
        }
        world.despawn(stand_in);
    }
    std::sort(work.departed.begin(), work.departed.end());
}

/// Fills due_ with the machines that the pass must look at, and sorts the woken.
void StatePass::list_due(const World& world, Work& work) {
    const StateKeys& state = work.node->ops->keys;
    due_.clear();
    if (work.node->per_entity()) {
        const Column& column = store_of(world).column(state.record);
        if (work.all_woken) {
            due_.assign(column.rows()->ids().begin(), column.rows()->ids().end());
        } else {
            list_active(column, work.status_offset, due_);
        }
    }
    if (!work.all_woken && !work.woken.empty()) {
        std::sort(work.woken.begin(), work.woken.end());
        due_.insert(due_.end(), work.woken.begin(), work.woken.end());
        std::sort(due_.begin(), due_.end());
        due_.erase(std::unique(due_.begin(), due_.end()), due_.end());
    }
    if (work.node->global()) due_.push_back(global_machine);
}

void StatePass::update_machine(World& world, Frame frame, Work& work, Entity machine, bool woken) {
    const StateOps& state = *work.node->ops;
    const StateOptions& options = work.node->options;
    const void* held = find_machine(world, state.keys, machine);
    if (held == nullptr) return;
    const MachineStatus before = status_of(state.keys, held);
    const bool added = before.life != MachineLife::running;
    const bool updates = woken || added || before.pending;
    if (!updates && !before.updated && !before.reentered) return;

    void* record = world.modify(machine, record_key(state.keys, machine));
    MachineStatus& status = state.keys.status(record);
    status.updated = updates;
    status.reentered = status.pending = false;
    if (!updates) return;

    DependencyRecords above;
    if (find_dependencies(world, state, machine, above) != nullptr) {
        note(work, {.machine = machine, .change = Change::removed, .exits = !added}, record);
        status.life = MachineLife::removed;
        if (machine) store_of(world).column(state.keys.record).remove(machine); // past the hook: it is noted
        return;
    }

    const Outcome outcome = state.update(record, above.data());
    Found found{machine, added ? Change::added : Change::changed, !added, true};
    if (!added && outcome != Outcome::changed) {
        status.reentered = before.pending && outcome == Outcome::same;
        if (!status.reentered || !(options.reexit || options.reenter)) return;
        found = {machine, Change::repeated, options.reexit, options.reenter};
    }
    if (added && std::binary_search(work.departed.begin(), work.departed.end(), machine)) {
        work.restarted.push_back(machine);
    }
    if (found.enters) status.entered = frame;
    if (found.enters && (added || found.exits)) status.life = MachineLife::entering;
    note(work, found, record);
}

bool StatePass::dependency_restarted(const World& world, const StateOps& state, Entity machine) const {
    return std::any_of(work_.begin(), work_.end(), [&](const Work& above) {
        if (above.restarted.empty()) return false;
        const StateKeys& keys = above.node->ops->keys;
        const Entity holder = find_machine(world, keys, machine) != nullptr ? machine : global_machine;
        return std::ranges::count(state.dependencies, keys.state, &StateKeys::state) != 0 &&
               std::binary_search(above.restarted.begin(), above.restarted.end(), holder);
    });
}

/// Has a running machine exit, and puts a new one in its place.
void StatePass::restart(World& world, Work& work, Entity machine) {
    const StateKeys& state = work.node->ops->keys;
    const void* held = find_machine(world, state, machine);
    if (held == nullptr || status_of(state, held).life != MachineLife::running) return;
    note(work, {.machine = machine, .change = Change::removed, .exits = true}, held);
    work.departed.insert(std::upper_bound(work.departed.begin(), work.departed.end(), machine), machine);
    world.set(machine, record_key(state, machine), work.records.append_default());
}

void StatePass::note(Work& work, Found found, const void* record) {
    found.record = work.records.size();
    work.records.append(record, 1);
    work.found.push_back(found);
    if (found.change == Change::repeated) return;
    for (const std::size_t dependent : work.node->dependents) {
        if (found.machine) {
            work_[dependent].woken.push_back(found.machine);
        } else {
            work_[dependent].all_woken = true;
        }
    }
}

void StatePass::deliver_exits(World& world, const Step& step, const Work& work) {
    for (auto found = work.found.rbegin(); found != work.found.rend(); ++found) {
        if (!found->exits) continue;
        for (const Observer& observer : work.node->exit_observers) {
            if (!wants(observer, found->machine)) continue;
            observer.call(world, step, found->machine, found->change, work.records[found->record]);
        }
    }
}

void StatePass::despawn_scoped(World& world, const Work& work) {
    const StateNode& node = *work.node;
    if (!node.options.scoping || work.found.empty()) return;
    const auto ends = [&](const Found& found, const void* scoped) {
        if (found.change == Change::repeated) return found.exits;
        return found.change == Change::removed || !node.scope_is_current(scoped, work.records[found.record]);
    };
    for (const Entity entity : world.entities(node.scoped.key)) {
        const void* scoped = world.find(entity, node.scoped.key);
        if (scoped == nullptr) continue;
        const Entity machine = node.scope_machine(scoped);
        // A machine's first transition decides: if it has two, that one is a removal.
        const auto found =
            std::partition_point(work.found.begin(), work.found.end(),
                                 [&](const Found& other) { return rank(other.machine) < rank(machine); });
        if (found != work.found.end() && found->machine == machine && ends(*found, scoped))
            world.despawn(entity);
    }
}

void StatePass::deliver_entries(World& world, const Step& step, const Work& work) {
    const StateKeys& state = work.node->ops->keys;
    // An observer may have removed the machine since the update, and even added another in its place.
    const auto still_there = [&](Entity machine) {
        const void* record = find_machine(world, state, machine);
        return record != nullptr && status_of(state, record).life != MachineLife::added;
    };
    for (const Found& found : work.found) {
        if (!found.enters || !still_there(found.machine)) continue;
        state.status(world.modify(found.machine, record_key(state, found.machine))).life =
            MachineLife::running;
        for (const Observer& observer : work.node->entry_observers) {
            if (!wants(observer, found.machine) || !still_there(found.machine)) continue;
            observer.call(world, step, found.machine, found.change, work.records[found.record]);
        }
    }
}

} // namespace timewarp::detail
