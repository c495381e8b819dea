#pragma once

#include "state/graph.hpp"

#include <timewarp/world/detail/column.hpp>

namespace timewarp::detail {

/// Runs the machines of one timeline. It keeps memory from pass to pass, and nothing else.
class StatePass {
public:
    explicit StatePass(std::shared_ptr<const StateGraph> graph);

    void run(World& world, const Step& step) {
        if (&world != world_) find_columns(world);
        if (!idle()) run_machines(world, step);
    }

private:
    /// A transition that the running pass has found.
    struct Found {
        Entity machine;
        Change change;
        bool exits;
        bool enters;
        std::size_t record; ///< Its place in Work::records.
    };

    /// What the running pass has to do for one state.
    struct Work {
        const StateNode* node;
        std::size_t status_offset;
        ValueArray records; ///< As they were after each transition, whatever observers do to the world.
        std::vector<Found>
            found{}; ///< The global machine's, then by ascending id. A removal precedes the rest.
        std::vector<Entity> woken{}; ///< Machines of which a dependency has changed.
        bool all_woken = false;
        std::vector<Entity> departed{};  ///< Ascending.
        std::vector<Entity> restarted{}; ///< Ascending: those of them that are there again.
    };

    /// The records of a column that holds machines, and where each has its status.
    struct Home {
        const ValueArray* records;
        std::size_t status_offset;
        std::size_t stride;
    };

    /// Whether a pass would find nothing to do, as it does in most frames.
    [[nodiscard]] bool idle() const noexcept;
    void find_columns(const World& world);
    void run_machines(World& world, const Step& step);
    void update(World& world, Frame frame, Work& work);
    void collect_departures(World& world, Work& work);
    void list_due(const World& world, Work& work);
    void update_machine(World& world, Frame frame, Work& work, Entity machine, bool woken);
    [[nodiscard]] bool dependency_restarted(const World& world, const StateOps& state, Entity machine) const;
    void restart(World& world, Work& work, Entity machine);
    void note(Work& work, Found found, const void* record);

    static void deliver_exits(World& world, const Step& step, const Work& work);
    static void despawn_scoped(World& world, const Work& work);
    static void deliver_entries(World& world, const Step& step, const Work& work);

    std::shared_ptr<const StateGraph> graph_;
    const World* world_ = nullptr; ///< Whose columns these are.
    std::vector<Home> homes_;
    std::vector<const Column*> departures_; ///< The columns that hold removed machines.
    std::vector<Work> work_;
    std::vector<Entity> due_;
};

} // namespace timewarp::detail
