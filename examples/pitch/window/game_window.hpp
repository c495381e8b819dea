#pragma once

#include "pitch/rules/pad.hpp"

#include <timewarp/base/result.hpp>
#include <timewarp/net/simulated_network.hpp>
#include <timewarp/session/client.hpp>

#include <memory>
#include <optional>
#include <string>

namespace pitch {

namespace tw = timewarp;

/// What a person sees of a client's match, and their hands on it. Its users need neither SDL nor ImGui.
class GameWindow {
public:
    virtual ~GameWindow() = default;

    /// False if it draws into memory only, for a screenshot.
    [[nodiscard]] virtual bool seen() const = 0;

    /// Takes in what the person has done. False once they have closed the window.
    [[nodiscard]] virtual bool poll() = 0;
    /// Gives the keyboard and the gamepad to the client's players.
    virtual void give_input(tw::Client& client) = 0;

    /// Call it after each of the client's updates.
    virtual void update(const tw::Client& client, tw::Time now) = 0;

    /// Draws a frame, and waits until the screen is ready for the next. The overlay has sliders for `link`
    /// unless that is null, and the answer is whether they changed it.
    virtual bool draw(const tw::Client& client, tw::LinkOptions* link) = 0;

    /// Draws the last frame again, into WindowOptions::screenshot if there is one. Returns what went wrong.
    [[nodiscard]] virtual std::optional<std::string> finish(const tw::Client& client,
                                                            tw::LinkOptions* link) = 0;
};

struct WindowOptions {
    /// A PNG file. With one, the window opens even where there is no display.
    std::string screenshot{};
    bool ghosts = false; ///< Whether they are shown at first.
};

/// Fails where there is no display, and in a build without SDL2 and Dear ImGui.
[[nodiscard]] tw::Result<std::unique_ptr<GameWindow>> open_window(const WindowOptions& options);

} // namespace pitch
