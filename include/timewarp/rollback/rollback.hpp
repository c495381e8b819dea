#pragma once

#include <timewarp/base/time.hpp>
#include <timewarp/codec/encoded.hpp>
#include <timewarp/codec/field_difference.hpp>
#include <timewarp/game/detail/rules.hpp>
#include <timewarp/game/frame_inputs.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace timewarp {

struct RollbackCause;

namespace detail {
/// Where a cause finds the names of types and fields.
[[nodiscard]] inline std::shared_ptr<const Rules>& rules_of(RollbackCause& cause) noexcept;
} // namespace detail

/// The earliest thing that was predicted wrongly. It is cheap to keep: words are found only when asked for.
struct RollbackCause {
    /// What was wrong, and so which members below are set.
    enum class Kind : std::uint8_t {
        input,     ///< A player's input, join or leave.
        command,   ///< The frame's commands.
        value,     ///< A component or resource had another value, or was there, or was not.
        existence, ///< An entity was alive, or was not.
        request,   ///< Timeline::request_rollback(), or the rest of a replay that an exception cut short.
    };

    Kind kind = Kind::request;
    Frame frame = 0;        ///< The one that was predicted wrongly.
    Player player = -1;     ///< For `input`.
    Entity entity{};        ///< For `value` and `existence`. Null for a resource.
    std::uint16_t type = 0; ///< For `value`: the type's place in the game's schema.
    /// The encoding of the predicted input or value, missing if there was none. An entity's is empty.
    std::optional<Encoded> predicted{};
    /// Likewise, what it really was.
    std::optional<Encoded> actual{};

    /// The registered name of the component or resource, and otherwise empty.
    [[nodiscard]] std::string_view type_name() const noexcept;

    /// The fields that differ, with the prediction as `ours`. None unless both encodings are there.
    [[nodiscard]] std::vector<FieldDifference> differences() const;

private:
    friend std::shared_ptr<const detail::Rules>& detail::rules_of(RollbackCause& cause) noexcept;

    std::shared_ptr<const detail::Rules> rules_;
};

inline std::shared_ptr<const detail::Rules>& detail::rules_of(RollbackCause& cause) noexcept {
    return cause.rules_;
}

/// One line for people, such as "frame 6: Health.hp of entity 1 was 100, not 4".
[[nodiscard]] std::string to_string(const RollbackCause& cause);

/// What one reconcile did about a contradiction.
struct Rollback {
    RollbackCause cause{};
    Frame frame = 0;           ///< Where the clock stood, before and after.
    Frame first_changed = 0;   ///< States before this one are as they were.
    Frame replayed_frames = 0; ///< 0 if the facts could be put in place without running a frame.
};

} // namespace timewarp
