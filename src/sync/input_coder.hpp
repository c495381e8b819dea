#pragma once

#include "sync/input_deltas.hpp"
#include "sync/protocol.hpp"

#include <timewarp/base/detail/function_ref.hpp>
#include <timewarp/game/detail/rules.hpp>
#include <timewarp/game/frame_inputs.hpp>

namespace timewarp::detail {

/// Codes a column: one player's inputs for consecutive frames, as the changes between them. Frames that
/// repeat the one before cost next to nothing. No value may be left empty for the default. The rules must
/// outlive it.
class InputCoder {
public:
    explicit InputCoder(const Rules& rules);

    /// The default value, with no flag set.
    [[nodiscard]] const PlayerInput& idle() const noexcept { return idle_; }

    /// `source(place)` gives each input, which need last only until the next call. `before` is what the first
    /// is compared with: the frame before, if the reader has it, and else idle().
    template <class Source>
    void write(BitWriter& out, const PlayerInput& before, Frame count, const Source& source) {
        current_ = before;
        Frame unchanged = 0;
        for (Frame place = 0; place < count; ++place) {
            const PlayerInput& input = source(place);
            if (input.value == current_.value && same_but_for_value(input, current_)) {
                ++unchanged;
                continue;
            }
            out.put_bool(true);
            out.put_varint(std::exchange(unchanged, 0));
            write_change(out, input);
        }
        out.put_bool(false);
    }

    /// Calls `sink(place, input)` for each input in turn, but for the first `unwanted`. If the bits are
    /// malformed `in` is refused, and the sink may have had the sound inputs before them.
    template <class Sink>
    void read(BitReader& in, const PlayerInput& before, Frame count, const Sink& sink, Frame unwanted = 0) {
        current_ = before;
        Frame given = unwanted;
        const auto give_until = [&](Frame end) {
            for (; given < end && in.ok(); ++given) sink(given, std::as_const(current_));
        };
        for (Frame place = 0; in.get_bool(); ++place) {
            place += get_count(in, count - place - 1);
            give_until(place);
            read_change(in);
        }
        give_until(count);
    }

    /// Says that a packet's columns are about to be read.
    void expect_repeats() noexcept { values_.expect_repeats(); }

private:
    [[nodiscard]] static bool same_but_for_value(const PlayerInput& a, const PlayerInput& b) noexcept {
        return a.view_lag == b.view_lag && a.guessed == b.guessed && a.joined == b.joined &&
               a.left == b.left && (!a.joined || a.join_data == b.join_data);
    }

    void write_change(BitWriter& out, const PlayerInput& input);
    void read_change(BitReader& in);

    InputDeltas values_;
    std::uint64_t max_view_lag_;
    PlayerInput idle_;
    PlayerInput current_;
};

} // namespace timewarp::detail
