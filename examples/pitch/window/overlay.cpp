#include "pitch/window/overlay.hpp"

#include "pitch/rules/components.hpp"

#include <timewarp/state/machine.hpp>

#include <algorithm>
#include <numeric>

namespace pitch {
namespace {

using Milliseconds = std::chrono::duration<float, std::milli>;

constexpr float plot_height = 46;

ImVec4 imgui_colour(Colour colour) {
    return ImGui::ColorConvertU32ToFloat4(colour);
}

void apply_style() {
    ImGuiStyle& style = ImGui::GetStyle();
    style.WindowPadding = {14, 8};
    style.WindowBorderSize = 0;
    style.ItemSpacing = {8, 5};
    style.FrameRounding = style.GrabRounding = 3;
    style.Colors[ImGuiCol_WindowBg] = imgui_colour(IM_COL32(20, 28, 37, 255));
    style.Colors[ImGuiCol_FrameBg] = imgui_colour(IM_COL32(36, 49, 63, 255));
    style.Colors[ImGuiCol_TextDisabled] = imgui_colour(colours::grey);
    style.Colors[ImGuiCol_SliderGrab] = imgui_colour(faded(colours::blue, 0.8F));
    style.Colors[ImGuiCol_CheckMark] = imgui_colour(colours::gold);
}

void heading(const char* words) {
    ImGui::Spacing();
    ImGui::TextColored(imgui_colour(colours::gold), "%s", words);
}

bool time_slider(const char* label, tw::Duration& time, float most) {
    float milliseconds = Milliseconds(time).count();
    if (!ImGui::SliderFloat(label, &milliseconds, 0, most, "%.0f ms", ImGuiSliderFlags_AlwaysClamp))
        return false;
    time = std::chrono::duration_cast<tw::Duration>(Milliseconds(milliseconds));
    return true;
}

bool link_sliders(tw::LinkOptions& link) {
    constexpr double no_loss = 0;
    constexpr double most_loss = 50;
    bool changed = time_slider("Round trip", link.round_trip, 500);
    changed |= time_slider("Jitter", link.jitter, 100);
    changed |= ImGui::SliderScalar("Loss", ImGuiDataType_Double, &link.loss_percent, &no_loss, &most_loss,
                                   "%.0f %%", ImGuiSliderFlags_AlwaysClamp);
    return changed;
}

void view_switches(ViewOptions& view) {
    constexpr float second_column = 150;
    ImGui::Checkbox("1  Prediction", &view.prediction);
    ImGui::SameLine(second_column);
    ImGui::BeginDisabled(!view.prediction);
    ImGui::Checkbox("2  Predict others", &view.predict_others);
    ImGui::EndDisabled();
    ImGui::Checkbox("3  Smoothing", &view.smoothing);
    ImGui::SameLine(second_column);
    ImGui::Checkbox("4  Server ghosts", &view.ghosts);
}

float last_second_mean(const NetGraphs::Series& series) {
    constexpr auto count = std::chrono::seconds(1) / NetGraphs::sample_period;
    return std::accumulate(series.end() - count, series.end(), 0.0F) / count;
}

/// The scale reaches at least `top`, so that a quiet plot looks quiet.
void plot(const char* id, const NetGraphs::Series& series, float top, Colour colour) {
    ImGui::PushStyleColor(ImGuiCol_PlotHistogram, colour);
    ImGui::PlotHistogram(id, series.data(), static_cast<int>(series.size()), 0, nullptr, 0,
                         std::max(top, std::ranges::max(series)),
                         {ImGui::GetContentRegionAvail().x, plot_height});
    ImGui::PopStyleColor();
}

void plots(const NetGraphs& graphs) {
    ImGui::Text("Rollback depth: up to %.0f frames", std::ranges::max(graphs.depth_frames()));
    plot("##depth", graphs.depth_frames(), 30, colours::blue);
    ImGui::Text("Correction: up to %.2f m", std::ranges::max(graphs.error_metres()));
    plot("##error", graphs.error_metres(), 1, colours::red);
    ImGui::Text("Down: %.1f kB/s   (up: %.1f)", last_second_mean(graphs.kilobytes_down()),
                last_second_mean(graphs.kilobytes_up()));
    plot("##bandwidth", graphs.kilobytes_down(), 12, faded(colours::cyan, 0.7F));
}

void states(const tw::Client& client) {
    if (!client.has_timeline()) return;
    const auto list = [&](tw::Entity machine) {
        for (const tw::StateDescription& state : tw::describe_states(client.timeline().world(), machine)) {
            if (!state.current.empty())
                ImGui::TextDisabled("%s: %s", state.state.c_str(), state.current.c_str());
        }
    };
    list(tw::global_machine);
    for (const tw::Player player : client.players()) list(footballer_id(player));
}

void causes(const NetGraphs& graphs) {
    ImGui::PushStyleColor(ImGuiCol_Text, colours::grey);
    if (graphs.causes().empty()) ImGui::TextUnformatted("None yet.");
    for (const std::string& cause : graphs.causes()) ImGui::TextWrapped("%s", cause.c_str());
    ImGui::PopStyleColor();
}

} // namespace

bool draw_overlay(const tw::Client& client, const NetGraphs& graphs, ViewOptions& view,
                  tw::LinkOptions* link) {
    apply_style();
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({screen.x - overlay_width, 0});
    ImGui::SetNextWindowSize({overlay_width, screen.y});
    ImGui::Begin("Overlay", nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoNav);

    const tw::ClientStats stats = client.stats();
    heading("NETWORK");
    const bool changed = link != nullptr && link_sliders(*link);
    ImGui::TextDisabled("%.0f ms, %.0f %% lost, %.1f frames ahead",
                        Milliseconds(stats.link.round_trip).count(), 100 * stats.link.loss,
                        stats.lead_frames);
    heading("VIEW");
    view_switches(view);
    heading("THE LAST 8 SECONDS");
    plots(graphs);
    heading("CAUSES OF THE LAST ROLLBACKS");
    causes(graphs);
    heading("STATE MACHINES");
    states(client);

    ImGui::End();
    return changed;
}

} // namespace pitch
