#include "pitch/window/stadium.hpp"

#include "pitch/rules/rules.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <string>

namespace pitch {
namespace {

using field::half_length;
using field::half_width;

constexpr Colour grass = IM_COL32(44, 122, 68, 255);
constexpr Colour mown_grass = IM_COL32(50, 133, 75, 255);
constexpr Colour chalk = IM_COL32(196, 226, 203, 255);
constexpr Colour wall = IM_COL32(104, 122, 140, 255);
constexpr float chalk_width = 0.13F;

/// Clockwise, round the field with its corners cut off.
std::array<Vec2, 8> boundary(float margin) {
    const float x = half_length + margin;
    const float y = half_width + margin;
    const float cut = field::corner_cut + margin * (2 - std::numbers::sqrt2_v<float>);
    return {{{cut - x, -y},
             {x - cut, -y},
             {x, cut - y},
             {x, y - cut},
             {x - cut, y},
             {cut - x, y},
             {-x, y - cut},
             {-x, cut - y}}};
}

void draw_crowd(const Canvas& canvas, float seconds, float cheer) {
    tw::Random seats(1);
    for (const float side : {-1.0F, 1.0F}) {
        canvas.box({-21.6F, side * (half_width + 1)}, {21.6F, side * (half_width + 3.3F)}, colours::slate,
                   0.4F);
        for (int seat = 0; seat < 3 * 60; ++seat) {
            const int row = seat / 60;
            const float x = static_cast<float>(seat % 60) * 0.7F - 20.8F + static_cast<float>(row % 2) * 0.3F;
            const float hop = std::sin(seconds * 14 + seats.between(0.0F, 2 * pi)) * 0.16F * cheer;
            const Colour shirt =
                seats.chance(0.25F) ? colours::grey : colour_of(x < 0 ? Team::red : Team::blue);
            const float light = seats.between(0.25F, 0.6F) + 0.4F * cheer;
            if (seats.chance(0.88F)) {
                canvas.disc({x, side * (half_width + 1.5F + 0.65F * static_cast<float>(row)) + hop}, 0.23F,
                            faded(shirt, light));
            }
        }
    }
}

void draw_grass(const Canvas& canvas) {
    canvas.fill(boundary(0.2F), grass);
    const float stripe = field::corner_cut;
    for (int i = -3; i <= 3; ++i) {
        const float x = 2 * stripe * static_cast<float>(i);
        canvas.box({x - stripe / 2, -half_width}, {x + stripe / 2, half_width}, mown_grass);
    }
    canvas.line({0, -half_width}, {0, half_width}, chalk, chalk_width);
    canvas.ring({}, 4, chalk, chalk_width);
    canvas.disc({}, 0.22F, chalk);
    canvas.outline(boundary(0.2F), wall, 0.4F);
}

void draw_end(const Canvas& canvas, Team defender) {
    const float side = -forward(defender);
    const float line = side * half_length;
    const auto area = [&](float depth, float half) {
        const float front = line - side * depth;
        return std::array{Vec2{line, -half}, Vec2{front, -half}, Vec2{front, half}, Vec2{line, half}};
    };
    canvas.outline(area(7, 8.5F), chalk, chalk_width, false);
    canvas.outline(area(2.5F, 5.5F), chalk, chalk_width, false);
    const Vec2 spot{line - side * 5, 0};
    const float inwards = side > 0 ? pi : 0;
    canvas.disc(spot, 0.18F, chalk);
    canvas.arc(spot, 4, inwards - pi / 3, inwards + pi / 3, chalk, chalk_width);

    const float mouth = field::goal_half_width;
    const float back = line + side * field::goal_depth;
    canvas.box({line, -mouth}, {back, mouth}, colours::slate);
    canvas.box({line, -mouth}, {back, mouth}, faded(colour_of(defender), 0.3F));
    const Colour net = faded(colours::white, 0.22F);
    for (int i = 1; i < 16; ++i) {
        const float y = mouth * (static_cast<float>(i) / 8 - 1);
        canvas.line({line, y}, {back, y}, net, 0.05F);
    }
    for (const float share : {0.25F, 0.5F, 0.75F}) {
        const float x = std::lerp(line, back, share);
        canvas.line({x, -mouth}, {x, mouth}, net, 0.05F);
    }
    canvas.line({line, -mouth}, {line, mouth}, chalk, chalk_width);
    canvas.outline(area(-field::goal_depth, mouth), colour_of(defender), 0.25F, false);
    for (const float y : {-mouth, mouth}) canvas.disc({line, y}, 0.25F, colours::white);
}

} // namespace

void draw_stadium(const Canvas& canvas, float seconds, float cheer) {
    draw_crowd(canvas, seconds, cheer);
    draw_grass(canvas);
    draw_end(canvas, Team::red);
    draw_end(canvas, Team::blue);
}

void draw_scoreboard(const Canvas& canvas, const tw::Timeline& timeline) {
    constexpr float y = -half_width - 5.1F;
    const Score& score = timeline.world().resource<Score>();
    canvas.box({-12, y - 1.25F}, {12, y + 1.25F}, colours::slate, 0.5F);
    for (const Team team : {Team::red, Team::blue}) {
        const float side = -forward(team);
        canvas.box({side * 3.2F, y - 1.25F}, {side * 6.8F, y + 1.25F}, colour_of(team));
        canvas.text({side * 5, y}, 2.1F, colours::white,
                    std::to_string(team == Team::red ? score.red : score.blue));
        canvas.text({side * 9.4F, y}, 1.3F, colours::white, team == Team::red ? "RED" : "BLUE");
    }
    const int left = seconds_left(timeline.world(), timeline.frame(), timeline.clock().tick_rate);
    canvas.text({0, y}, 1.7F, left <= 10 ? colours::gold : colours::white,
                std::to_string(left / 60) + (left % 60 < 10 ? ":0" : ":") + std::to_string(left % 60));
}

void draw_banner(const Canvas& canvas, std::string_view words, Colour colour, float opacity) {
    constexpr float y = -8.5F;
    canvas.box({-half_length, y - 2.2F}, {half_length, y + 2.2F}, faded(colours::black, 0.6F * opacity));
    canvas.text({0, y}, 3.6F, faded(colour, opacity), words);
}

void draw_caption(const Canvas& canvas, std::string_view words, Colour colour) {
    canvas.text({0, half_width + 5}, 0.95F, colour, words);
}

} // namespace pitch
