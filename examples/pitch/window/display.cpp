#include "pitch/window/display.hpp"

#include <backends/imgui_impl_sdl.h>
#include <stb_image_write.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <span>
#include <string_view>
#include <vector>

namespace pitch {
namespace {

constexpr int first_width = 1280;
constexpr int first_height = 720;
/// SDL's software renderer puts each corner on a whole pixel, so with no screen it draws larger and is
/// shrunk.
constexpr int oversampling = 3;

constexpr std::array text_fonts{"/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf",
                                "/usr/share/fonts/truetype/liberation/LiberationSans-Regular.ttf",
                                "/System/Library/Fonts/Supplemental/Arial.ttf", "C:/Windows/Fonts/arial.ttf"};
constexpr std::array bold_fonts{"/usr/share/fonts/truetype/dejavu/DejaVuSans-Bold.ttf",
                                "/usr/share/fonts/truetype/liberation/LiberationSans-Bold.ttf",
                                "/System/Library/Fonts/Supplemental/Arial Bold.ttf",
                                "C:/Windows/Fonts/arialbd.ttf"};

/// The first of the files that exists, or else ImGui's own font.
ImFont* add_font(std::span<const char* const> files, float pixels) {
    ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
    ImFontConfig config;
    config.OversampleV = pixels < 32 ? 2 : 1; // Small letters stay sharp on a dense screen.
    for (const char* file : files) {
        std::error_code ignored;
        if (std::filesystem::is_regular_file(file, ignored))
            return atlas.AddFontFromFileTTF(file, pixels, &config);
    }
    config.SizePixels = 13 * std::round(pixels / 13); // It is a pixel font, and blurs at other sizes.
    return atlas.AddFontDefault(&config);
}

/// With no screen, SDL falls back on a driver that shows nothing.
bool start_video_on_screen() {
#ifdef __unix__
    // Probing for a screen that the environment does not name only prints complaints.
    if (std::ranges::none_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"}, SDL_getenv))
        return false;
#endif
    if (SDL_InitSubSystem(SDL_INIT_VIDEO) != 0) return false;
    const std::string_view driver = SDL_GetCurrentVideoDriver();
    if (driver != "dummy" && driver != "offscreen") return true;
    SDL_QuitSubSystem(SDL_INIT_VIDEO);
    return false;
}

/// Rows of red, green and blue bytes.
struct Picture {
    int width = 0;
    int height = 0;
    std::vector<unsigned char> bytes{};

    [[nodiscard]] Picture shrunk(int factor) const {
        Picture result{width / factor, height / factor};
        for (int y = 0; y < result.height; ++y) {
            for (int byte = 0; byte < 3 * result.width; ++byte) {
                const int corner = 3 * factor * (y * width + byte / 3) + byte % 3;
                int sum = 0;
                for (int i = 0; i < factor * factor; ++i)
                    sum += bytes[corner + 3 * (i / factor * width + i % factor)];
                result.bytes.push_back(static_cast<unsigned char>(sum / (factor * factor)));
            }
        }
        return result;
    }
};

tw::Failure sdl_failure(const std::string& what) {
    return {what + ": " + SDL_GetError()};
}

} // namespace

tw::Result<std::unique_ptr<Display>> Display::open(const std::string& title, bool may_be_unseen) {
    std::unique_ptr<Display> display(new Display);
    display->seen_ = start_video_on_screen();
    if (!display->seen_) {
        if (!may_be_unseen) {
            return tw::Failure{"there is no display. Without one, --screenshot FILE still draws a picture."};
        }
        SDL_SetHintWithPriority("SDL_VIDEODRIVER", "dummy", SDL_HINT_OVERRIDE);
        if (SDL_InitSubSystem(SDL_INIT_VIDEO) != 0) return sdl_failure("cannot start SDL");
    }

    display->window_ =
        SDL_CreateWindow(title.c_str(), SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, first_width,
                         first_height, SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (display->window_ == nullptr) return sdl_failure("cannot open a window");
    SDL_SetWindowMinimumSize(display->window_, first_width * 5 / 8, first_height * 5 / 8);
    if (display->seen_) {
        display->renderer_ = SDL_CreateRenderer(display->window_, -1, SDL_RENDERER_PRESENTVSYNC);
    } else {
        display->memory_ = SDL_CreateRGBSurfaceWithFormat(
            0, oversampling * first_width, oversampling * first_height, 32, SDL_PIXELFORMAT_RGB888);
        display->renderer_ = SDL_CreateSoftwareRenderer(display->memory_);
    }
    if (display->renderer_ == nullptr) return sdl_failure("cannot draw in the window");

    display->context_ = ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui::GetIO().BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
    ImGui_ImplSDL2_InitForSDLRenderer(display->window_);
    display->load_fonts();
    if (display->glyphs_ == nullptr) return sdl_failure("cannot make the font's texture");
    return display;
}

Display::~Display() {
    if (context_ != nullptr) {
        ImGui_ImplSDL2_Shutdown();
        ImGui::DestroyContext(context_);
    }
    if (renderer_ != nullptr) SDL_DestroyRenderer(renderer_);
    SDL_FreeSurface(memory_);
    if (window_ != nullptr) SDL_DestroyWindow(window_);
    SDL_Quit();
}

void Display::load_fonts() {
    fonts_ = {add_font(text_fonts, 15), add_font(bold_fonts, 24), add_font(bold_fonts, 72)};
    unsigned char* pixels = nullptr;
    int width = 0;
    int height = 0;
    ImGui::GetIO().Fonts->GetTexDataAsRGBA32(&pixels, &width, &height);

    SDL_SetHint(SDL_HINT_RENDER_SCALE_QUALITY, "linear");
    glyphs_ = SDL_CreateTexture(renderer_, SDL_PIXELFORMAT_RGBA32, SDL_TEXTUREACCESS_STATIC, width, height);
    SDL_UpdateTexture(glyphs_, nullptr, pixels, 4 * width);
    SDL_SetTextureBlendMode(glyphs_, SDL_BLENDMODE_BLEND);
}

std::optional<SDL_Event> Display::poll() {
    SDL_Event event;
    if (SDL_PollEvent(&event) == 0) return std::nullopt;
    ImGui_ImplSDL2_ProcessEvent(&event);
    return event;
}

void Display::begin_frame() {
    ImGui_ImplSDL2_NewFrame();
    ImGui::NewFrame();
}

void Display::end_frame() {
    ImGui::Render();
    int width = 0;
    int height = 0;
    SDL_GetRendererOutputSize(renderer_, &width, &height);
    const ImDrawData& frame = *ImGui::GetDrawData();
    if (frame.DisplaySize.x <= 0 || frame.DisplaySize.y <= 0) return; // Minimised.

    SDL_RenderSetScale(renderer_, static_cast<float>(width) / frame.DisplaySize.x,
                       static_cast<float>(height) / frame.DisplaySize.y);
    SDL_RenderSetClipRect(renderer_, nullptr);
    SDL_SetRenderDrawColor(renderer_, 13, 19, 26, 255);
    SDL_RenderClear(renderer_);
    for (const ImDrawList* list : std::span(frame.CmdLists, frame.CmdListsCount)) render(*list);
}

void Display::render(const ImDrawList& list) {
    constexpr int stride = sizeof(ImDrawVert);
    for (const ImDrawCmd& command : list.CmdBuffer) {
        const ImVec4& box = command.ClipRect;
        const SDL_Rect clip{static_cast<int>(box.x), static_cast<int>(box.y), static_cast<int>(box.z - box.x),
                            static_cast<int>(box.w - box.y)};
        if (command.ElemCount == 0 || SDL_RectEmpty(&clip) != 0) continue;
        SDL_RenderSetClipRect(renderer_, &clip);
        const ImDrawVert* vertices = list.VtxBuffer.Data + command.VtxOffset;
        SDL_RenderGeometryRaw(
            renderer_, glyphs_, &vertices->pos.x, stride, reinterpret_cast<const SDL_Color*>(&vertices->col),
            stride, &vertices->uv.x, stride, list.VtxBuffer.Size - static_cast<int>(command.VtxOffset),
            list.IdxBuffer.Data + command.IdxOffset, static_cast<int>(command.ElemCount), sizeof(ImDrawIdx));
    }
}

void Display::show() {
    SDL_RenderPresent(renderer_);
}

std::optional<std::string> Display::save_png(const std::string& path) {
    Picture picture;
    auto& [width, height, pixels] = picture;
    SDL_GetRendererOutputSize(renderer_, &width, &height);
    pixels.resize(std::size_t{3} * width * height);
    if (SDL_RenderReadPixels(renderer_, nullptr, SDL_PIXELFORMAT_RGB24, pixels.data(), 3 * width) != 0) {
        return sdl_failure("cannot read the picture").message;
    }
    if (!seen_) picture = picture.shrunk(oversampling);

    std::ofstream file(path, std::ios::binary);
    const auto write = [](void* out, void* bytes, int count) {
        static_cast<std::ofstream*>(out)->write(static_cast<const char*>(bytes), count);
    };
    if (file && stbi_write_png_to_func(write, &file, width, height, 3, pixels.data(), 3 * width) != 0 &&
        file.flush()) {
        return std::nullopt;
    }
    return "cannot write " + path + ": " + std::strerror(errno);
}

void Display::toggle_full_screen() {
    const bool full = (SDL_GetWindowFlags(window_) & SDL_WINDOW_FULLSCREEN) != 0;
    SDL_SetWindowFullscreen(window_, full ? 0 : SDL_WINDOW_FULLSCREEN_DESKTOP);
}

} // namespace pitch
