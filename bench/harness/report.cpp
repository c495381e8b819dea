#include "harness/report.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <ostream>
#include <sstream>

namespace bench {
namespace {

constexpr int name_width = 44;
constexpr int cell_width = 13;

std::string bytes_text(double bytes) {
    if (bytes < 1e3) return "-";
    return bytes < 1e6 ? number_text(bytes / 1e3) + " kB" : number_text(bytes / 1e6) + " MB";
}

std::string target_text(const Figure& figure) {
    if (!figure.target) return {};
    std::ostringstream text;
    text << (figure.target->kind == Target::Kind::at_most ? "   at most " : "   at least ")
         << figure.target->bound << (figure.missed() ? ": MISSED" : ": met");
    return text.str();
}

std::string indented(const std::string& name) {
    return "  " + name;
}

void write_row(std::ostream& out, const std::string& name, std::initializer_list<std::string> cells) {
    out << std::left << std::setw(name_width) << name << std::right;
    for (const std::string& cell : cells) out << std::setw(cell_width) << cell;
}

void write_members(std::ostream& out, const Timing& timing) {
    out << "\"contender\": " << std::quoted(timing.contender) << ", \"seconds\": " << timing.seconds
        << ", \"spread\": " << timing.spread << ", \"allocations\": " << timing.allocations
        << ", \"heap_bytes\": " << std::llround(timing.heap_bytes);
}

void write_members(std::ostream& out, const Figure& figure) {
    out << "\"name\": " << std::quoted(figure.name) << ", \"value\": " << figure.value;
    if (!figure.target) return;
    out << (figure.target->kind == Target::Kind::at_most ? ", \"at_most\": " : ", \"at_least\": ")
        << figure.target->bound << ", \"met\": " << std::boolalpha << !figure.missed();
}

void write_members(std::ostream& out, const Outcome& outcome);

template <class T> void write_objects(std::ostream& out, std::span<const T> objects, const char* indent) {
    out << '[';
    for (const T& object : objects) {
        out << (&object == objects.data() ? "\n" : ",\n") << indent << '{';
        write_members(out, object);
        out << '}';
    }
    out << ']';
}

void write_members(std::ostream& out, const Outcome& outcome) {
    out << "\"name\": " << std::quoted(outcome.benchmark) << ", \"timings\": ";
    write_objects<Timing>(out, outcome.timings, "    ");
    out << ", \"figures\": ";
    write_objects<Figure>(out, outcome.figures, "    ");
}

} // namespace

std::string number_text(double value) {
    const int digits_before_point =
        value == 0 ? 3 : static_cast<int>(std::floor(std::log10(std::abs(value)))) + 1;
    std::ostringstream text;
    text << std::fixed << std::setprecision(std::max(0, 3 - digits_before_point)) << value;
    return text.str();
}

std::string time_text(double seconds) {
    if (seconds < 1e-6) return number_text(seconds * 1e9) + " ns";
    if (seconds < 1e-3) return number_text(seconds * 1e6) + " us";
    return seconds < 1 ? number_text(seconds * 1e3) + " ms" : number_text(seconds) + " s";
}

void write_table(std::ostream& out, const Outcome& outcome) {
    if (outcome.timings.empty()) {
        out << outcome.benchmark;
    } else {
        write_row(out, outcome.benchmark, {"median", "spread", "allocations", "heap"});
    }
    for (const Timing& timing : outcome.timings) {
        write_row(out << "\n", indented(timing.contender),
                  {time_text(timing.seconds), std::to_string(std::lround(timing.spread * 100)) + "%",
                   number_text(timing.allocations), bytes_text(timing.heap_bytes)});
    }
    for (const Figure& figure : outcome.figures) {
        write_row(out << "\n", indented(figure.name), {number_text(figure.value)});
        out << target_text(figure);
    }
    out << "\n\n" << std::flush;
}

void write_json(std::ostream& out, std::span<const Outcome> outcomes) {
    out << "{\"benchmarks\": ";
    write_objects(out, outcomes, "  ");
    out << "}\n";
}

} // namespace bench
