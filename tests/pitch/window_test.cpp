#include "pitch/window/canvas.hpp"
#include "pitch/window/controls.hpp"
#include "process.hpp"
#include "support/check.hpp"

#include <stb_image.h>

#include <cstdlib>

namespace pitch::test::window_test {
namespace {

/// Keeps this process and its children off any real screen.
void hide_display() {
    setenv("SDL_VIDEODRIVER", "dummy", 1);
}

class Picture {
public:
    explicit Picture(const std::string& path)
        : pixels_(stbi_load(path.c_str(), &width, &height, nullptr, 3), stbi_image_free) {
        REQUIRE(pixels_ != nullptr);
    }

    /// How many pixels of the field have nearly this colour.
    [[nodiscard]] int count(Colour colour) const {
        int found = 0;
        for (int y = 130; y < 590; ++y) {
            for (int x = 90; x < 870; ++x) {
                const stbi_uc* pixel = pixels_.get() + std::ptrdiff_t{3} * (y * width + x);
                const auto near = [&](int i) {
                    return std::abs(pixel[i] - static_cast<int>(colour >> 8 * i & 255)) < 16;
                };
                if (near(0) && near(1) && near(2)) ++found;
            }
        }
        return found;
    }

    int width = 0;
    int height = 0;

private:
    std::unique_ptr<stbi_uc, void (*)(void*)> pixels_;
};

void check_shows_a_match(const Picture& picture) {
    REQUIRE(picture.width == 1280);
    REQUIRE(picture.height == 720);
    CHECK(picture.count(IM_COL32(47, 127, 71, 255)) > 200'000);
    CHECK(picture.count(colours::red) > 150);
    CHECK(picture.count(colours::blue) > 150);
}

} // namespace

TEST_CASE("play saves a picture of its match with no display") {
    hide_display();
    const Scratch files;
    Process play({"play", "--bot", "--seconds", "3", "--screenshot", files / "play.png"});
    REQUIRE(play.status() == 0);
    check_shows_a_match(Picture(files / "play.png"));
}

TEST_CASE("a client saves a picture of the server's match") {
    hide_display();
    const Scratch files;
    const Process server({"server", "--port", "0", "--bots", "5", "--seconds", "120"});
    const std::string where = server.await("Listening on ");
    Process client({"client", "--connect", where.substr(0, where.find(' ')), "--seconds", "3", "--screenshot",
                    files / "client.png"});
    REQUIRE(client.status() == 0);
    check_shows_a_match(Picture(files / "client.png"));
}

TEST_CASE("a window that cannot be opened or saved says why") {
    hide_display();
    Process unseen({"play"});
    CHECK(unseen.status() == 1);
    CHECK(unseen.err().find("no display") != std::string::npos);

    const Scratch files;
    Process unsaved({"play", "--seconds", "0.1", "--screenshot", files / "missing/play.png"});
    CHECK(unsaved.status() == 1);
    CHECK(unsaved.err().find("missing/play.png: No such file") != std::string::npos);
}

TEST_CASE("a gamepad steers past its dead zone and a tap between two samples counts once") {
    hide_display();
    SDL_SetHint(SDL_HINT_JOYSTICK_ALLOW_BACKGROUND_EVENTS, "1");
    {
        Controls controls;
        SDL_Joystick* gamepad = SDL_JoystickOpen(SDL_JoystickAttachVirtual(
            SDL_JOYSTICK_TYPE_GAMECONTROLLER, SDL_CONTROLLER_AXIS_MAX, SDL_CONTROLLER_BUTTON_MAX, 0));
        REQUIRE(gamepad != nullptr);
        const auto pump = [&] {
            for (SDL_Event event; SDL_PollEvent(&event) != 0;) controls.handle(event);
        };
        pump();

        SDL_JoystickSetVirtualAxis(gamepad, SDL_CONTROLLER_AXIS_LEFTX, 3000);
        pump();
        CHECK(controls.sample() == Pad{});

        SDL_JoystickSetVirtualAxis(gamepad, SDL_CONTROLLER_AXIS_LEFTX, SDL_JOYSTICK_AXIS_MIN);
        for (const Uint8 down : {Uint8{1}, Uint8{0}}) {
            SDL_JoystickSetVirtualButton(gamepad, SDL_CONTROLLER_BUTTON_A, down);
            pump();
        }
        CHECK(controls.sample() == Pad{.x = -Pad::full_tilt, .kick = true});
        CHECK(controls.sample() == Pad{.x = -Pad::full_tilt});
        SDL_JoystickClose(gamepad);
    }
    SDL_Quit();
}

} // namespace pitch::test::window_test
