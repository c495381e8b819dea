#include "pitch/window/game_window.hpp"

namespace pitch {

tw::Result<std::unique_ptr<GameWindow>> open_window(const WindowOptions&) {
    return tw::Failure{
        "this build has no window. Install libsdl2-dev, libimgui-dev and pkg-config, and build again."};
}

} // namespace pitch
