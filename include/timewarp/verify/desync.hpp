#pragma once

#include <timewarp/game/frame_inputs.hpp>
#include <timewarp/world/snapshot.hpp>

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

namespace timewarp {

/// A frame on which two runs of a game disagree, with the checksum of each.
struct ChecksumMismatch {
    Frame frame = 0;
    std::uint64_t ours = 0;
    std::uint64_t theirs = 0;

    friend bool operator==(const ChecksumMismatch&, const ChecksumMismatch&) = default;
};

/// One thing in which two states differ, in words for people. A value is cut to about 200 characters.
struct StateDifference {
    Entity entity{};     ///< Null for a resource.
    std::string type{};  ///< The registered name. Empty if the entity is alive in one state only.
    std::string field{}; ///< A path such as "position.x". Empty if the whole value is in one state only.
    std::string ours{};
    std::string theirs{};

    friend bool operator==(const StateDifference&, const StateDifference&) = default;
};

/// What the evidence suggests. It is a guess at where to look first.
enum class LikelyCause : std::uint8_t {
    unknown,         ///< No pattern was seen.
    iteration_order, ///< The same values came out in another order.
    outside_state,   ///< Something that a rollback does not restore was changed by the first run.
    carried_state,   ///< Something that a rollback does not restore moves on with every run.
    float_rounding,  ///< Floating-point numbers differ in their last bits.
    randomness,      ///< Every run gives another value, in no order.
    clock,           ///< Every run gives a value further on, by uneven steps.
    unsaved_local,   ///< A local without save hooks carries something from frame to frame.
    omitted_field,   ///< A system depends on a field that `serialize` leaves out.
};

/// The cause and its cure in one sentence. Empty for `unknown`.
[[nodiscard]] std::string_view advice(LikelyCause cause) noexcept;

/// The most mismatches, and the most differences, that a Desync lists.
inline constexpr std::size_t max_desync_entries = 64;

/// The report of two runs of one game that should agree and do not, whoever compared them.
struct Desync {
    /// Whose run is "theirs". "Ours" is this machine's latest.
    enum class Against : std::uint8_t {
        first_run, ///< A SyncTest's first run of the frame.
        peer,      ///< Another peer, or the one that a spectator follows.
        recording, ///< The run that a Playback plays.
        server,    ///< That of a lean client.
    };

    Against against = Against::first_run;
    Player player = -1; ///< For `peer`: the first of that peer's players.
    Frame frame = 0;    ///< Where our clock stood when the desync was found.

    /// Ascending, from the first that is known.
    std::vector<ChecksumMismatch> mismatches{};

    /// The frame whose states were compared: the first mismatch of which both are to hand, or -1 for none.
    Frame compared_frame = -1;
    /// By entity and then type, with resources last. A sync test puts first those that `system` made.
    std::vector<StateDifference> differences{};
    std::uint64_t unlisted_differences = 0; ///< How many more there are than max_desync_entries.

    std::string system{}; ///< From a sync test: the system after which the runs first differ, if one is.
    LikelyCause cause = LikelyCause::unknown;

    /// Sets `compared_frame`, the differences and `cause` from two states of one frame, as far as both cover
    /// them. It heeds ComponentOptions::checksummed and `hash`. Misuse if they are of different games.
    void compare(const Snapshot& ours, const Snapshot& theirs);

    friend bool operator==(const Desync&, const Desync&) = default;
};

namespace detail {

/// Appends to the report's `mismatches`, unless that is full.
void add_mismatch(Desync& desync, const ChecksumMismatch& mismatch);

} // namespace detail

/// The whole report of two states of one frame, found with the clock at `frame`.
[[nodiscard]] Desync make_desync(Desync::Against against, Frame frame, const Snapshot& ours,
                                 const Snapshot& theirs);

/// Such as "Body.position.x of entity 7".
[[nodiscard]] std::string place_of(const StateDifference& difference);

/// Several lines for people, without control characters but the newlines between them.
[[nodiscard]] std::string to_string(const Desync& desync);
std::ostream& operator<<(std::ostream& out, const Desync& desync);

} // namespace timewarp
