#include "pitch/cli/text.hpp"

#include <algorithm>
#include <iomanip>

namespace pitch {

std::string fixed(double value, int digits) {
    return text(std::fixed, std::setprecision(digits), value);
}

std::string percent(std::uint64_t part, std::uint64_t whole) {
    return fixed(whole == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole), 2) + '%';
}

std::string counted(std::uint64_t count, const std::string& noun) {
    return text(count, ' ', noun, count == 1 ? "" : "s");
}

std::string printable(std::string line) {
    std::ranges::replace_if(line, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
    return line;
}

std::vector<std::string> table(const std::vector<std::vector<std::string>>& rows) {
    std::vector<std::size_t> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
    }
    std::vector<std::string> lines;
    for (const auto& row : rows) {
        std::string& line = lines.emplace_back();
        for (std::size_t i = 0; i < row.size(); ++i)
            line.append(widths[i] + 2 - row[i].size(), ' ') += row[i];
    }
    return lines;
}

} // namespace pitch
