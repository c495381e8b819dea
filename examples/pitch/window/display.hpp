#pragma once

#include <timewarp/base/result.hpp>

#include <SDL.h>
#include <imgui.h>

#include <memory>
#include <optional>
#include <string>

namespace pitch {

namespace tw = timewarp;

struct Fonts {
    ImFont* text = nullptr;
    ImFont* label = nullptr;
    ImFont* title = nullptr;
};

/// A window with a Dear ImGui context. The game too is drawn through ImGui's lists, for their smooth edges.
class Display {
public:
    /// Where there is no screen, `may_be_unseen` has it draw into memory instead of failing.
    [[nodiscard]] static tw::Result<std::unique_ptr<Display>> open(const std::string& title,
                                                                   bool may_be_unseen);

    Display(const Display&) = delete;
    Display& operator=(const Display&) = delete;
    ~Display();

    /// Whether there is a screen, and so somebody who may be watching.
    [[nodiscard]] bool seen() const noexcept { return seen_; }
    [[nodiscard]] const Fonts& fonts() const noexcept { return fonts_; }

    /// The next event, which ImGui has been shown.
    [[nodiscard]] std::optional<SDL_Event> poll();

    void begin_frame();
    /// Draws what has been given to ImGui since begin_frame(), for show() or save_png().
    void end_frame();
    void show();
    /// Returns what went wrong, if anything.
    [[nodiscard]] std::optional<std::string> save_png(const std::string& path);

    void toggle_full_screen();

private:
    Display() = default;

    void load_fonts();
    void render(const ImDrawList& list);

    SDL_Window* window_ = nullptr;
    SDL_Surface* memory_ = nullptr; ///< What is drawn on when there is no screen.
    SDL_Renderer* renderer_ = nullptr;
    SDL_Texture* glyphs_ = nullptr;
    ImGuiContext* context_ = nullptr;
    Fonts fonts_;
    bool seen_ = false;
};

} // namespace pitch
