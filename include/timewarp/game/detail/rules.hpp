#pragma once

#include <timewarp/codec/detail/records.hpp>
#include <timewarp/game/options.hpp>
#include <timewarp/world/detail/schema.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace timewarp {
class Step;
class WatchStep;
} // namespace timewarp

namespace timewarp::detail {

/// A type that travels as an encoded value and is no part of the world.
struct NamedType {
    std::string name;
    TypeInfo info;
    EffectOptions effect{}; ///< For effects only.
};

/// The commands, effects or messages of a game, by name, so that a place means the same in every build.
class NamedTypes {
public:
    /// `kind` is the member of Game that registers one, for messages.
    explicit NamedTypes(std::string_view kind) noexcept : kind_(kind) {}

    void add(NamedType type);

    [[nodiscard]] std::span<const NamedType> all() const noexcept { return {types_.data(), types_.size()}; }

    /// Misuse if the type is not registered.
    [[nodiscard]] std::uint16_t index_of(const TypeKey& key) const;

private:
    std::string_view kind_;
    std::vector<NamedType> types_;
};

/// The game's input type, with InputOptions on erased values. Each of the functions may be empty.
struct InputType {
    TypeInfo info;
    ErasedPredictor predictor{};
    std::function<void(void* earlier_then_merged, const void* later)> merge{};
    std::function<void(void* used_then_left)> release{};
};

/// Exactly one of `write` and `watch` is set.
struct System {
    std::string name;
    std::function<void(World&, const Step&)> write{};
    std::function<void(const World&, const WatchStep&)> watch{};
    SystemOptions options{};
    Runs runs = Runs::always;
};

struct LocalType {
    std::string name;
    TypeKey key;
    std::function<std::shared_ptr<void>()> make;
    std::function<void(const void* local, World&)> save{};
    std::function<void(void* local, const World&)> load{};
    std::function<void(void* local, const World&, std::span<const Entity>)> changed{};
    bool scratch = false;
};

/// All that a Game says, frozen and shared by the timelines that run it.
struct Rules {
    GameOptions options;
    std::shared_ptr<const Schema> schema{};
    InputType input{};
    TypeInfo join_data{};
    std::optional<TypeKey> config{}; ///< The resource that holds the match's configuration.
    NamedTypes commands{"command"};
    NamedTypes effects{"effect"};
    NamedTypes messages{"message"};
    std::vector<std::function<void(World&)>> setups;
    std::vector<System> systems; ///< In the order in which they run.
    std::vector<LocalType> locals;
};

/// Misuse unless `type` is the game's join data.
void require_join_data(const Rules& rules, const TypeKey& type);

[[noreturn]] void fail_input_type(const TypeKey& type);

/// One emitted effect, less its value.
struct Emission {
    std::uint16_t type; ///< Its place in Rules::effects.
    std::uint64_t key;
};

/// The effects of one frame, in the order of emission.
using Outbox = Records<Emission>;

} // namespace timewarp::detail
