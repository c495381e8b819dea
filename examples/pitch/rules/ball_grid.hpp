#pragma once

#include "pitch/rules/components.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace pitch {

/// The broad phase: finds the balls near a place without looking at the rest.
///
/// It is built afresh on the stack in each frame. So it never allocates, there is nothing of it to roll back,
/// and the order in which it finds balls follows from the state alone.
class BallGrid {
public:
    BallGrid() { latest_.fill(none); }

    /// `ball` is below max_balls.
    void insert(std::size_t ball, Vec2 place) {
        std::uint16_t& latest = latest_[row_of(place.y) * columns + column_of(place.x)];
        earlier_[ball] = latest;
        latest = static_cast<std::uint16_t>(ball);
    }

    /// Calls visit(ball) for each that was inserted within `distance` of `place`, and for a few beyond.
    template <class Visit> void each_near(Vec2 place, float distance, Visit visit) const {
        const int first_column = column_of(place.x - distance);
        const int last_column = column_of(place.x + distance);
        const int last_row = row_of(place.y + distance);
        for (int row = row_of(place.y - distance); row <= last_row; ++row) {
            for (int column = first_column; column <= last_column; ++column) {
                for (auto ball = latest_[row * columns + column]; ball != none; ball = earlier_[ball])
                    visit(ball);
            }
        }
    }

private:
    /// Twice a ball's width, so that all that can touch one lies in two cells by two.
    static constexpr float cell_size = 4 * field::ball_radius;
    static constexpr int columns = static_cast<int>(2 * field::half_length / cell_size) + 1;
    static constexpr int rows = static_cast<int>(2 * field::half_width / cell_size) + 1;
    static constexpr std::uint16_t none = UINT16_MAX;

    /// What lies beyond the grid belongs to its edge.
    static int cell_of(float from_edge, int cells) {
        return std::clamp(static_cast<int>(from_edge * (1 / cell_size)), 0, cells - 1);
    }
    static int column_of(float x) { return cell_of(x + field::half_length, columns); }
    static int row_of(float y) { return cell_of(y + field::half_width, rows); }

    // Each cell is a list: its latest ball, and for each ball the one before it.
    std::array<std::uint16_t, std::size_t{columns} * rows> latest_;
    std::array<std::uint16_t, max_balls> earlier_;
};

} // namespace pitch
