#include "rollback/naive_model.hpp"

#include <array>

namespace naive {
namespace {

class Run {
public:
    explicit Run(Frame revival_frames) : revival_frames_(revival_frames) {
        for (Id id = 0; id < first_entities; ++id) things_[id].parts = {{health, 10}, {bag, 1}};
    }

    [[nodiscard]] State state() const { return {things_, score_}; }

    void make(Frame frame, const Knowledge& known) {
        frame_ = frame;
        ++burial_;
        for (const Edit& edit : known.edits) carry_out(edit);
        if (frame != 0) run_systems(known);
        ++burial_;
        apply_facts(known);
    }

private:
    struct Grave {
        Frame frame;
        int burial;
        Id id;
        Thing thing;
    };

    void carry_out(const Edit& edit) {
        if (things_.contains(edit.id) == (edit.kind == Edit::spawn)) return;
        if (edit.kind == Edit::spawn) things_[edit.id];
        if (edit.kind == Edit::set) things_[edit.id].parts[edit.part] = edit.value;
        if (edit.kind == Edit::remove) things_[edit.id].parts.erase(edit.part);
        if (edit.kind == Edit::despawn) despawn(edit.id);
    }

    void run_systems(const Knowledge& known) {
        if (frame_ % 3 == 0) score_ = 0;
        for (const int command : known.commands) score_ = score_ % 1000 * 3 + command;
        for (int player = 0; player < players; ++player) {
            const Input previous = used_[player];
            if (known.leaves.contains(player)) basis_[player] = {};
            const auto given = known.inputs.find(player);
            used_[player] = given != known.inputs.end() ? given->second : basis_[player];
            if (!known.leaves.contains(player) || known.joins.contains(player))
                basis_[player] = used_[player];

            score_ += (known.joins.contains(player) ? 100 : 0) - (known.leaves.contains(player) ? 7 : 0);
            act(used_[player], used_[player] != previous);
        }
        if (frame_ % 4 == 0) decay();
    }

    void act(Input input, bool pressed) {
        if (!things_.contains(input.target)) return;
        std::map<Part, int>& parts = things_[input.target].parts;
        if (input.action == Action::hit && parts.contains(health) && !parts.contains(shield)) --parts[health];
        if (input.action == Action::heal) parts[health] = 10;
        if (!pressed) return;
        if (input.action == Action::shield && parts.erase(shield) == 0) parts[shield] = 0;
        if (input.action == Action::loot && parts.contains(bag)) parts[bag] = (parts[bag] + 1) % 3;
        if (input.action == Action::banish) despawn(input.target);
        if (input.action == Action::summon) {
            while (things_.contains(first_spawned + spawns_)) ++spawns_;
            things_[first_spawned + spawns_++] = {{{health, 12}}, input.target};
        }
    }

    void decay() {
        for (const auto& [id, thing] : std::map(things_)) {
            if (!things_.contains(id) || !thing.parts.contains(health)) continue;
            int& hp = things_[id].parts[health];
            hp = id >= first_spawned ? hp - 4 : std::min(hp, 10);
            if (hp <= 0) despawn(id);
        }
    }

    void apply_facts(const Knowledge& known) {
        for (const Snapshot& snapshot : known.snapshots) apply(snapshot);
        if (known.score) score_ = *known.score;
        for (const auto& [subject, value] : known.parts) {
            if (value) make_alive(subject.first).parts[subject.second] = *value;
        }
        for (const auto& [subject, value] : known.parts) {
            if (!value && things_.contains(subject.first)) things_[subject.first].parts.erase(subject.second);
        }
        for (const Id id : known.gone) despawn(id);
    }

    void apply(const Snapshot& snapshot) {
        for (const auto& [id, thing] : snapshot.things) make_alive(id);
        for (const auto& [id, thing] : snapshot.things) things_[id] = thing;
        for (const Id id : snapshot.covered) {
            if (!snapshot.things.contains(id)) despawn(id);
        }
    }

    void despawn(Id id) {
        if (!things_.contains(id)) return;
        graves_.push_back({frame_, burial_, id, things_[id]});
        things_.erase(id);
        for (const auto& [other, thing] : std::map(things_)) {
            if (thing.owner == id) despawn(other);
        }
    }

    Thing& make_alive(Id id) {
        const Grave* grave = last_grave(id);
        if (things_.contains(id) || grave == nullptr || frame_ - grave->frame >= revival_frames_)
            return things_[id];
        things_[id] = grave->thing;
        for (const Grave& other : graves_) {
            const bool went_with_it = other.burial == grave->burial && other.thing.owner == id;
            if (went_with_it && &other > grave && &other == last_grave(other.id)) make_alive(other.id);
        }
        return things_[id];
    }

    [[nodiscard]] const Grave* last_grave(Id id) const {
        const Grave* last = nullptr;
        for (const Grave& grave : graves_) last = grave.id == id ? &grave : last;
        return last;
    }

    Frame revival_frames_;
    Frame frame_ = 0;
    int burial_ = 0; ///< Graves of one frame's systems, or of its facts, have the same.
    std::map<Id, Thing> things_;
    int score_ = 0;
    Id spawns_ = 0;
    std::vector<Grave> graves_;
    std::array<Input, players> used_{};
    std::array<Input, players> basis_{};
};

} // namespace

std::vector<State> run(const Script& script, Frame revival_frames, Frame first, Frame last) {
    Run straight(revival_frames);
    std::vector<State> states;
    const Knowledge nothing;
    for (Frame frame = 0; frame <= last; ++frame) {
        const auto known = script.find(frame);
        straight.make(frame, known != script.end() ? known->second : nothing);
        if (frame >= first) states.push_back(straight.state());
    }
    return states;
}

} // namespace naive
