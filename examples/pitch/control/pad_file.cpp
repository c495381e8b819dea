#include "pitch/control/pad_file.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <system_error>

namespace pitch {
namespace {

constexpr std::array<std::string_view, 5> column_names{"x", "y", "kick", "dash", "throw"};
constexpr std::size_t stick_columns = 2;
constexpr std::string_view header_hint = "a pad file needs the header x,y,kick,dash,throw";
constexpr std::string_view hidden_row =
    "a quoted cell runs on over what looks like another row; close its quotes on this line";

using Cells = std::vector<std::string>;

/// How the header lays out the table.
struct Layout {
    char separator = ',';
    std::size_t width = 0;
    std::array<std::size_t, column_names.size()> columns{};
};

/// All that matters in the file is ASCII. So UTF-16 needs only its zeros dropped, and the rest is the
/// typography that editors add.
std::string plain_text(std::string_view saved) {
    static constexpr std::array<std::pair<std::string_view, std::string_view>, 10> plainer{{
        {"\r\n", "\n"},
        {"\r", "\n"},
        {"\xef\xbb\xbf", ""}, // byte-order marks
        {"\xff\xfe", ""},
        {"\xfe\xff", ""},
        {"\x1a", ""},          // the end of a DOS file
        {"\xc2\xa0", " "},     // a no-break space
        {"\xe2\x88\x92", "-"}, // a minus sign
        {"\xe2\x80\x9c", "'"}, // curly quotes, which do not hold a cell together
        {"\xe2\x80\x9d", "'"},
    }};
    std::string narrow(saved);
    std::erase(narrow, '\0');

    std::string text;
    for (std::string_view rest = narrow; !rest.empty();) {
        const auto found =
            std::ranges::find_if(plainer, [&](const auto& p) { return rest.starts_with(p.first); });
        text += found != plainer.end() ? found->second : rest.substr(0, 1);
        rest.remove_prefix(found != plainer.end() ? found->first.size() : 1);
    }
    return text;
}

/// In lower case, without quotes or padding, and without the empty ones at the end.
Cells split(std::string_view line, char separator) {
    Cells cells(1);
    bool quoted = false;
    for (const char c : line) {
        if (c == '"') {
            quoted = !quoted;
        } else if (c != separator || quoted) {
            cells.back() += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
        } else if (separator != ' ' || !cells.back().empty()) {
            cells.emplace_back();
        }
    }
    for (std::string& cell : cells) {
        cell.erase(cell.find_last_not_of(" \t'") + 1);
        cell.erase(0, cell.find_first_not_of(" \t'"));
    }
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    return cells;
}

/// Nothing if the line is not meant as a header, and may be a title.
std::optional<tw::Result<Layout>> read_header(std::string_view line) {
    if (line.starts_with('#')) line.remove_prefix(1);
    for (const char separator : {',', ';', '\t', '|', ' '}) {
        const Cells cells = split(line, separator);
        const auto count = [&](std::string_view name) { return std::ranges::count(cells, name); };
        const auto named = std::ranges::count_if(column_names, count);
        if (named < (separator == ' ' ? std::ssize(column_names) : 3)) continue;

        Layout layout{separator, cells.size()};
        for (std::size_t i = 0; i < column_names.size(); ++i) {
            if (count(column_names[i]) != 1) {
                return tw::Failure{"the header must name the column \"" + std::string(column_names[i]) +
                                   "\" once"};
            }
            layout.columns[i] = std::ranges::find(cells, column_names[i]) - cells.begin();
        }
        return layout;
    }
    return std::nullopt;
}

/// Takes "+3", "3.0", "3,0" and "3e+00" for 3.
std::optional<int> whole_number(std::string cell) {
    if (cell.ends_with(",000")) return std::nullopt; // It may be a thousand.
    std::ranges::replace(cell, ',', '.');
    char* end = nullptr;
    const double value = std::strtod(cell.c_str(), &end);
    const bool whole = !cell.empty() && *end == '\0' && std::abs(value) < 1e9 && value == std::trunc(value);
    return whole ? std::optional(static_cast<int>(value)) : std::nullopt;
}

std::optional<int> read_cell(const std::string& cell, bool stick) {
    if (!stick && (cell == "true" || cell == "yes")) return 1;
    if (!stick && (cell == "false" || cell == "no")) return 0;
    const std::optional<int> value = whole_number(cell);
    const int most = stick ? Pad::full_tilt : 1;
    return value && *value >= (stick ? -most : 0) && *value <= most ? value : std::nullopt;
}

/// Short, and safe for a terminal.
std::string quote(std::string_view cell) {
    if (cell.empty()) return "empty";
    std::string shown(cell.substr(0, 20));
    std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
    return '"' + shown + (cell.size() > shown.size() ? "...\"" : "\"");
}

tw::Result<Pad> read_row(const Cells& cells, const Layout& layout) {
    if (cells.size() > layout.width) {
        return tw::Failure{"the row has " + std::to_string(cells.size()) + " columns, but the header has " +
                           std::to_string(layout.width)};
    }
    std::array<int, column_names.size()> values{};
    for (std::size_t i = 0; i < values.size(); ++i) {
        const std::string cell = layout.columns[i] < cells.size() ? cells[layout.columns[i]] : "";
        const std::optional<int> value = read_cell(cell, i < stick_columns);
        if (!value) {
            return tw::Failure{std::string(column_names[i]) + " is " + quote(cell) + ", but must be " +
                               (i < stick_columns ? "a whole number from -127 to 127" : "0 or 1")};
        }
        values[i] = *value;
    }
    return Pad{static_cast<std::int8_t>(values[0]), static_cast<std::int8_t>(values[1]), values[2] == 1,
               values[3] == 1, values[4] == 1};
}

/// A row that starts with a spreadsheet's #N/A is not a comment, and must not be passed over.
bool is_comment(std::string_view line, const Layout& layout) {
    return line.starts_with("# ") ||
           (line.starts_with('#') && split(line, layout.separator).size() < column_names.size());
}

std::string_view first_line(std::string_view text) {
    return text.substr(0, text.find('\n'));
}

bool parts_cells(char c) {
    return std::string_view(",;\t|\n").find(c) != std::string_view::npos;
}

/// Where the quoted cell that starts at `start` has its closing quote, if one ends the cell.
std::optional<std::size_t> closing_quote(std::string_view text, std::size_t start) {
    std::size_t quote = text.find('"', start + 1);
    while (quote != text.npos && text.substr(quote + 1).starts_with('"')) quote = text.find('"', quote + 2);
    if (quote == text.npos) return std::nullopt;
    return quote + 1 == text.size() || parts_cells(text[quote + 1]) ? std::optional(quote) : std::nullopt;
}

/// The first line, and any others that a quoted cell of it runs over.
std::string_view first_row(std::string_view text) {
    if (text.starts_with('#')) return first_line(text);
    std::size_t end = 0;
    for (; end < text.size() && text[end] != '\n'; ++end) {
        if (text[end] == '"' && (end == 0 || parts_cells(text[end - 1])))
            end = closing_quote(text, end).value_or(end);
    }
    return text.substr(0, end);
}

/// How many of these lines would be rows by themselves if the quotes that join them were strays, such as two
/// ditto marks.
int rows_within(std::string_view lines, const Layout& layout) {
    if (first_line(lines).size() == lines.size()) return 0;
    const auto is_row = [&](std::string_view line) {
        return static_cast<bool>(read_row(split(line, layout.separator), layout));
    };
    int rows = 0;
    while (!lines.empty()) {
        const std::string_view line = first_line(lines);
        lines.remove_prefix(std::min(lines.size(), line.size() + 1));
        std::string unquoted(line);
        std::erase(unquoted, '"');
        rows += is_row(line) || is_row(unquoted) ? 1 : 0;
    }
    return rows;
}

bool is_row_of_numbers(std::string_view line) {
    const Cells cells = split(line, ',');
    return cells.size() >= column_names.size() &&
           std::ranges::all_of(cells, [](const std::string& cell) { return whole_number(cell).has_value(); });
}

tw::Result<std::string> read_file(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    std::string text;
    for (std::array<char, 1 << 14> block{}; file && text.size() <= max_pad_file_bytes;) {
        file.read(block.data(), block.size());
        text.append(block.data(), static_cast<std::size_t>(file.gcount()));
    }
    if (text.size() > max_pad_file_bytes) return tw::Failure{"it is longer than 16 MiB"};
    if (!file.eof()) return tw::Failure{std::generic_category().message(errno)};
    return text;
}

} // namespace

tw::Result<std::vector<Pad>> parse_pads(std::string_view text) {
    const std::string plain = plain_text(text);
    std::optional<Layout> layout;
    std::vector<Pad> rows;
    std::ptrdiff_t number = 0;
    std::ptrdiff_t next_number = 1;
    const auto failure = [&](std::string_view cause) {
        return tw::Failure{"line " + std::to_string(number) + ": " + std::string(cause)};
    };

    for (std::string_view rest = plain; !rest.empty();) {
        const std::string_view line = first_row(rest);
        rest.remove_prefix(std::min(rest.size(), line.size() + 1));
        number = next_number;
        next_number += 1 + std::ranges::count(line, '\n');
        if (line.find_first_not_of(" \t,;|\"") == std::string_view::npos) continue;
        if (layout && rows_within(line, *layout) > 1) return failure(hidden_row);

        const auto row = layout ? read_row(split(line, layout->separator), *layout) : tw::Failure{};
        if (layout && is_comment(line, *layout)) {
            if (row)
                return failure("it may be a comment or a row; put its first cell in quotes, or delete it");
        } else if (row) {
            rows.push_back(*row);
        } else if (const auto header = read_header(line)) {
            if (!*header) return failure(header->error());
            layout = **header;
            if (rows_within(line, *layout) > 0) return failure(hidden_row);
        } else if (layout) {
            return failure(row.error());
        } else if (is_row_of_numbers(line)) {
            return failure(std::string(header_hint) + " before its rows");
        }
    }
    if (!layout) return tw::Failure{"line 1: " + std::string(header_hint)};
    if (rows.empty()) return failure("there are no rows after the header");
    return rows;
}

tw::Result<std::vector<Pad>> load_pads(const std::string& path) {
    const auto text = read_file(path);
    auto rows = text ? parse_pads(*text) : tw::Failure{text.error()};
    if (!rows) return tw::Failure{"pad file \"" + path + "\": " + rows.error()};
    return rows;
}

Controller play_pads(std::vector<Pad> rows) {
    return [rows = std::move(rows)](const tw::Timeline& timeline, tw::Player, tw::Frame frame) {
        const tw::Frame row =
            std::max<tw::Frame>(frame - 1, 0) * pad_rows_per_second / timeline.clock().tick_rate;
        return rows[static_cast<std::size_t>(row) % rows.size()];
    };
}

} // namespace pitch
