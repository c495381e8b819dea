#pragma once

#include "pitch/rules/pad.hpp"

#include <SDL.h>

#include <memory>

namespace pitch {

/// The keyboard and the gamepad that was plugged in last, as one Pad.
class Controls {
public:
    Controls();

    void handle(const SDL_Event& event);

    /// What is held, and each button that went down since the last call, however briefly.
    [[nodiscard]] Pad sample();

private:
    struct CloseGamepad {
        void operator()(SDL_GameController* gamepad) const noexcept { SDL_GameControllerClose(gamepad); }
    };

    std::unique_ptr<SDL_GameController, CloseGamepad> gamepad_;
    Pad tapped_;
};

} // namespace pitch
