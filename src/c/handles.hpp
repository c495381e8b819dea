#pragma once

#include "c/boundary.hpp"

#include <timewarp/game/game.hpp>
#include <timewarp/rollback/timeline.hpp>
#include <timewarp/timewarp.h>

#include <atomic>
#include <deque>
#include <exception>
#include <memory>
#include <string>
#include <vector>

namespace timewarp::detail::c {

inline constexpr TypeKey input_key = TypeKey::named("timewarp.c.Input");

/// What each tw_type of a game stands for. Its systems and sessions share it, since keys point into it.
struct Types {
    struct Entry {
        TypeKey key;
        std::vector<std::byte> zeros;
    };

    /// Misuse unless it is one of the game's.
    [[nodiscard]] const Entry& at(tw_type type) const {
        if (type == 0 || type > entries.size()) {
            fail("the type ", std::to_string(type), " is not one of this game's. Pass what ",
                 "tw_game_component or tw_game_resource returned.");
        }
        return entries[type - 1];
    }

    /// Misuse unless the game has an input.
    [[nodiscard]] const TypeKey& input() const {
        if (!has_input) fail("the game has no input. Call tw_game_input.");
        return input_key;
    }

    std::deque<std::string> names;
    std::vector<Entry> entries;
    bool has_input = false;
};

} // namespace timewarp::detail::c

struct tw_game {
    timewarp::Game game;
    std::shared_ptr<timewarp::detail::c::Types> types;
    mutable std::atomic<bool> in_use = false;
};

struct tw_world {
    const timewarp::World* read = nullptr;
    timewarp::World* write = nullptr; ///< Null outside a callback.
    const timewarp::detail::c::Types* types = nullptr;
    /// The first failure within a callback. It cannot pass through C, so it is thrown once that returns.
    mutable std::exception_ptr failure{};
};

struct tw_step {
    const timewarp::Step* step;
    const tw_world* world;
};

struct tw_timeline {
    const timewarp::Timeline* timeline = nullptr;
    tw_world world{};
};
