#include "pitch/window/controls.hpp"

#include <array>
#include <utility>

namespace pitch {
namespace {

/// A worn stick rests this far from its middle.
constexpr float dead_zone = 0.2F;

/// Keys go by their place, so they lie together on every layout.
struct Binding {
    SDL_Scancode key;
    SDL_Scancode other_key;
    SDL_GameControllerButton button;
};

constexpr std::array<std::pair<Binding, bool Pad::*>, 3> actions{{
    {{SDL_SCANCODE_SPACE, SDL_SCANCODE_J, SDL_CONTROLLER_BUTTON_A}, &Pad::kick},
    {{SDL_SCANCODE_LSHIFT, SDL_SCANCODE_K, SDL_CONTROLLER_BUTTON_B}, &Pad::dash},
    {{SDL_SCANCODE_E, SDL_SCANCODE_L, SDL_CONTROLLER_BUTTON_X}, &Pad::throw_dart},
}};

constexpr std::array<std::pair<Binding, Vec2>, 4> directions{{
    {{SDL_SCANCODE_W, SDL_SCANCODE_UP, SDL_CONTROLLER_BUTTON_DPAD_UP}, {0, -1}},
    {{SDL_SCANCODE_A, SDL_SCANCODE_LEFT, SDL_CONTROLLER_BUTTON_DPAD_LEFT}, {-1, 0}},
    {{SDL_SCANCODE_S, SDL_SCANCODE_DOWN, SDL_CONTROLLER_BUTTON_DPAD_DOWN}, {0, 1}},
    {{SDL_SCANCODE_D, SDL_SCANCODE_RIGHT, SDL_CONTROLLER_BUTTON_DPAD_RIGHT}, {1, 0}},
}};

bool held(const Binding& binding, SDL_GameController* gamepad) {
    const Uint8* keys = SDL_GetKeyboardState(nullptr);
    return keys[binding.key] != 0 || keys[binding.other_key] != 0 ||
           (gamepad != nullptr && SDL_GameControllerGetButton(gamepad, binding.button) != 0);
}

bool pressed(const Binding& binding, const SDL_Event& event) {
    if (event.type == SDL_CONTROLLERBUTTONDOWN) return event.cbutton.button == binding.button;
    return event.type == SDL_KEYDOWN &&
           (event.key.keysym.scancode == binding.key || event.key.keysym.scancode == binding.other_key);
}

Vec2 stick_of(SDL_GameController* gamepad) {
    if (gamepad == nullptr) return {};
    const auto axis = [&](SDL_GameControllerAxis which) {
        return static_cast<float>(SDL_GameControllerGetAxis(gamepad, which)) / SDL_JOYSTICK_AXIS_MAX;
    };
    const Vec2 tilt{axis(SDL_CONTROLLER_AXIS_LEFTX), axis(SDL_CONTROLLER_AXIS_LEFTY)};
    return length(tilt) < dead_zone ? Vec2{}
                                    : direction(tilt) * ((length(tilt) - dead_zone) / (1 - dead_zone));
}

} // namespace

Controls::Controls() {
    SDL_InitSubSystem(SDL_INIT_GAMECONTROLLER); // If it fails, there is still the keyboard.
}

void Controls::handle(const SDL_Event& event) {
    if (event.type == SDL_CONTROLLERDEVICEADDED) gamepad_.reset(SDL_GameControllerOpen(event.cdevice.which));
    for (const auto& [binding, button] : actions) tapped_.*button |= pressed(binding, event);
}

Pad Controls::sample() {
    Pad pad = std::exchange(tapped_, {});
    for (const auto& [binding, button] : actions) pad.*button |= held(binding, gamepad_.get());

    Vec2 tilt = stick_of(gamepad_.get());
    for (const auto& [binding, way] : directions) {
        if (held(binding, gamepad_.get())) tilt += way;
    }
    pad.set_stick(tilt);
    return pad;
}

} // namespace pitch
