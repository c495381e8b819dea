#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

/// A small game run straight through on ordinary containers, knowing every input, edit and fact from the
/// start. It shares no code with the library: it is what a timeline must agree with.
namespace naive {

using Id = std::uint64_t;
using Frame = std::int64_t;

inline constexpr int players = 2;
inline constexpr Id first_entities = 24;
inline constexpr Id first_spawned = Id{1} << 62;

enum class Action : std::uint8_t { rest, hit, heal, summon, shield, loot, banish };

struct Input {
    Action action = Action::rest;
    std::uint8_t target = 0;
    friend bool operator==(Input, Input) = default;
};

/// The components, by number. A shield's value means nothing, and a bag's is how much it holds.
enum Part : std::uint8_t { health, shield, bag, part_count };

struct Thing {
    std::map<Part, int> parts;
    std::optional<Id> owner;
    friend bool operator==(const Thing&, const Thing&) = default;
};

struct State {
    std::map<Id, Thing> things;
    int score = 0;
    friend bool operator==(const State&, const State&) = default;
};

struct Edit {
    enum Kind : std::uint8_t { spawn, set, remove, despawn } kind;
    Id id;
    Part part = health;
    int value = 0;
};

struct Snapshot {
    std::set<Id> covered;
    std::map<Id, Thing> things;
};

/// All that is known of one frame.
struct Knowledge {
    std::map<int, Input> inputs;
    std::set<int> joins;
    std::set<int> leaves;
    std::vector<int> commands;
    std::vector<Edit> edits;
    std::vector<Snapshot> snapshots;
    std::map<std::pair<Id, Part>, std::optional<int>> parts; ///< A value, or an absence.
    std::set<Id> gone;
    std::optional<int> score;
};

using Script = std::map<Frame, Knowledge>;

/// States `first` to `last`.
[[nodiscard]] std::vector<State> run(const Script& script, Frame revival_frames, Frame first, Frame last);

} // namespace naive
