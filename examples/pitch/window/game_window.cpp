#include "pitch/window/game_window.hpp"

#include "pitch/rules/rules.hpp"
#include "pitch/window/controls.hpp"
#include "pitch/window/goal_replay.hpp"
#include "pitch/window/overlay.hpp"
#include "pitch/window/sounds.hpp"
#include "pitch/window/stadium.hpp"

#include <algorithm>
#include <thread>

namespace pitch {
namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<float>;

/// For screens that do not make a program wait for them.
constexpr auto shortest_frame = 4ms;
constexpr Seconds celebration = 2s;

std::string_view result_of(const Score& score) {
    if (score.red == score.blue) return "FULL TIME: A DRAW";
    return score.red > score.blue ? "RED WINS" : "BLUE WINS";
}

class SdlWindow final : public GameWindow {
public:
    SdlWindow(std::unique_ptr<Display> display, const WindowOptions& options)
        : display_(std::move(display)), screenshot_(options.screenshot), view_{.ghosts = options.ghosts} {
        if (display_->seen()) sounds_.emplace();
    }

    [[nodiscard]] bool seen() const override { return display_->seen(); }

    bool poll() override {
        while (const std::optional<SDL_Event> event = display_->poll()) {
            controls_.handle(*event);
            if (event->type == SDL_QUIT) open_ = false;
            if (event->type == SDL_KEYDOWN && event->key.repeat == 0 && !ImGui::GetIO().WantTextInput) {
                press(event->key.keysym.scancode);
            }
        }
        return open_;
    }

    void give_input(tw::Client& client) override {
        const Pad pad = controls_.sample();
        for (const tw::Player player : client.players()) client.set_input(player, pad);
    }

    void update(const tw::Client& client, tw::Time now) override {
        now_ = now;
        for (const tw::ClientEvent& event : client.events()) {
            if (event.kind == tw::ClientEvent::Kind::interrupted) interrupted_ = true;
            if (event.kind == tw::ClientEvent::Kind::resumed) interrupted_ = false;
        }
        if (!client.has_timeline()) return;

        const tw::Entity you =
            client.players().empty() ? tw::Entity() : footballer_id(client.players().front());
        scene_.update(client.timeline(), now, client.fraction(), you, view_);
        replay_.update(client.timeline(), scene_.cues(), now);
        graphs_.update(client, now);
        for (const Cue& cue : scene_.cues()) {
            if (sounds_) sounds_->take(cue);
            if (cue.kind == Cue::Kind::goal && cue.phase == tw::EffectPhase::started)
                last_goal_ = {now, cue.team};
        }
    }

    bool draw(const tw::Client& client, tw::LinkOptions* link) override {
        if (!seen()) return false;
        const bool changed = compose(client, link);
        display_->show();
        std::this_thread::sleep_until(last_shown_ + shortest_frame);
        last_shown_ = std::chrono::steady_clock::now();
        return changed;
    }

    std::optional<std::string> finish(const tw::Client& client, tw::LinkOptions* link) override {
        if (screenshot_.empty()) return std::nullopt;
        compose(client, link);
        return display_->save_png(screenshot_);
    }

private:
    struct Goal {
        tw::Time time;
        Team scorer;
    };

    void press(SDL_Scancode key) {
        switch (key) {
        case SDL_SCANCODE_1: view_.prediction = !view_.prediction; break;
        case SDL_SCANCODE_2: view_.predict_others = !view_.predict_others; break;
        case SDL_SCANCODE_3: view_.smoothing = !view_.smoothing; break;
        case SDL_SCANCODE_4: view_.ghosts = !view_.ghosts; break;
        case SDL_SCANCODE_TAB: overlay_ = !overlay_; break;
        case SDL_SCANCODE_F11: display_->toggle_full_screen(); break;
        case SDL_SCANCODE_ESCAPE: open_ = false; break;
        default: break;
        }
    }

    bool compose(const tw::Client& client, tw::LinkOptions* link) {
        display_->begin_frame();
        const ImVec2 screen = ImGui::GetIO().DisplaySize;
        draw_match(Canvas(display_->fonts(), {screen.x - (overlay_ ? overlay_width : 0), screen.y}), client);
        const bool changed = overlay_ && draw_overlay(client, graphs_, view_, link);
        display_->end_frame();
        return changed;
    }

    void draw_match(const Canvas& canvas, const tw::Client& client) const {
        const float cheer =
            last_goal_ ? std::clamp(3 * (1 - (now_ - last_goal_->time) / celebration), 0.0F, 1.0F) : 0;
        draw_stadium(canvas, Seconds(now_.time_since_epoch() % 1h).count(), cheer);
        draw_caption(canvas,
                     "Move: WASD or arrows     Kick: Space     Dash: Shift     Throw: E     Overlay: Tab",
                     colours::grey);
        if (!client.has_timeline()) return draw_banner(canvas, "CONNECTING", colours::white);

        const tw::World& world = client.timeline().world();
        draw_scoreboard(canvas, client.timeline());
        scene_.draw(canvas, client.timeline());
        replay_.draw(canvas);
        if (interrupted_) {
            draw_banner(canvas, "NO SIGNAL", colours::gold);
        } else if (cheer > 0 && world.resource<MatchConfig>().balls == 1) {
            draw_banner(canvas, "GOAL!", colour_of(last_goal_->scorer), cheer);
        } else if (phase_of(world) == Phase::kick_off) {
            draw_banner(canvas, "KICK-OFF", colours::white);
        } else if (phase_of(world) == Phase::full_time) {
            draw_banner(canvas, result_of(world.resource<Score>()), colours::gold);
        }
    }

    std::unique_ptr<Display> display_; ///< First, for it starts and ends SDL.
    std::string screenshot_;
    ViewOptions view_;
    Controls controls_;
    std::optional<Sounds> sounds_;
    Scene scene_;
    GoalReplay replay_;
    NetGraphs graphs_;

    tw::Time now_{};
    std::chrono::steady_clock::time_point last_shown_{};
    std::optional<Goal> last_goal_;
    bool open_ = true;
    bool overlay_ = true;
    bool interrupted_ = false;
};

} // namespace

tw::Result<std::unique_ptr<GameWindow>> open_window(const WindowOptions& options) {
    tw::Result<std::unique_ptr<Display>> display = Display::open("pitch", !options.screenshot.empty());
    if (!display) return tw::Failure{display.error()};
    return std::unique_ptr<GameWindow>(std::make_unique<SdlWindow>(*std::move(display), options));
}

} // namespace pitch
