#pragma once

#include "pitch/control/controller.hpp"

#include <timewarp/base/result.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace pitch {

/// Whatever the tick rate.
inline constexpr int pad_rows_per_second = 60;
/// Some five hours of play.
inline constexpr std::size_t max_pad_file_bytes = 16 << 20;

/// Reads a recorded gamepad: a header that names the columns x, y, kick, dash and throw, and then a row for
/// each sixtieth of a second, with the stick from -127 to 127 and the buttons 0 or 1. It takes the table as a
/// person or a spreadsheet would save it. A failure names the line and the cause.
tw::Result<std::vector<Pad>> parse_pads(std::string_view text);

/// Parses the file at `path`. A failure names the file too.
tw::Result<std::vector<Pad>> load_pads(const std::string& path);

/// Plays `rows`, which must not be empty, from frame 1 on, and again whenever they run out.
[[nodiscard]] Controller play_pads(std::vector<Pad> rows);

} // namespace pitch
