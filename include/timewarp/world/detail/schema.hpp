#pragma once

#include <timewarp/world/detail/type_info.hpp>
#include <timewarp/world/entity.hpp>
#include <timewarp/world/tracking.hpp>

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace timewarp {
class World;
}

namespace timewarp::detail {

/// A type's place in a Schema.
using TypeId = std::uint16_t;
inline constexpr std::size_t max_types = 1024;

/// A component or resource, with all that the game said of it.
struct StateType {
    std::string name;
    TypeInfo info;
    Tracking tracking = Tracking::replicated;
    bool log_corrections = false;
    std::function<bool(const void* predicted, const void* actual)> tolerance{};
    bool checksummed = true;
    bool rounded = true; ///< Whether its quantised fields are kept on their grids.
    std::function<std::uint64_t(const void* value)> hash{};
    std::vector<TypeKey> required{};
    std::vector<std::function<void(World&, Entity, const void* value)>> removal_hooks{};
    TypeId id = 0; ///< Given by the Schema.

    [[nodiscard]] bool resource() const noexcept { return info.key.resource; }
    /// Whether a value is to be rounded as it enters a state.
    [[nodiscard]] bool rounds() const { return rounded && info.codec && info.codec->quantised(); }
};

/// The types of a world, the library's own among them. The replicated come first, then the unsent, then the
/// rest, each by name. So a replicated type has the same id in every build that can play together.
class Schema {
public:
    explicit Schema(std::vector<StateType> types);

    [[nodiscard]] std::span<const StateType> types() const noexcept { return {types_.data(), types_.size()}; }
    [[nodiscard]] const StateType& operator[](TypeId id) const noexcept { return types_[id]; }

    /// The types that are followed at least as far as `tracking`.
    [[nodiscard]] std::span<const StateType> up_to(Tracking tracking) const noexcept;

    /// Misuse if the type is not registered.
    [[nodiscard]] const StateType& at(TypeKey key) const;
    [[nodiscard]] const StateType* find(TypeKey key) const noexcept;

    /// The empty tag that every living entity has.
    [[nodiscard]] TypeId alive() const noexcept { return alive_; }
    [[nodiscard]] TypeId outside_rollback() const noexcept { return outside_rollback_; }

    [[nodiscard]] bool has_removal_hooks() const noexcept { return has_removal_hooks_; }

    /// A hash of the names and shapes of the types up_to(tracking), which must not be Tracking::none.
    [[nodiscard]] std::uint64_t fingerprint(Tracking tracking) const noexcept {
        return tracking == Tracking::replicated ? replicated_fingerprint_ : rolled_back_fingerprint_;
    }

private:
    std::vector<StateType> types_;
    std::vector<std::pair<std::uint64_t, TypeId>> by_key_;
    TypeId alive_ = 0;
    TypeId outside_rollback_ = 0;
    bool has_removal_hooks_ = false;
    std::uint64_t replicated_fingerprint_ = 0;
    std::uint64_t rolled_back_fingerprint_ = 0;
};

/// Misuse unless `type` has what its tracking needs, and a name and a key that none of `others` has.
void check_registrable(const StateType& type, std::span<const StateType> others);

/// The type's name without its namespaces.
[[nodiscard]] std::string_view short_name(TypeKey key) noexcept;

/// `kind` is the member of Game that registers such a type. By default the key tells.
[[noreturn]] void fail_unregistered(TypeKey key, std::string_view kind = {});

} // namespace timewarp::detail
