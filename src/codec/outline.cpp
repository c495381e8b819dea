#include "codec/outline.hpp"

#include "codec/kinds.hpp"
#include "codec/number_text.hpp"

#include <algorithm>
#include <array>

namespace timewarp::detail {
namespace {

std::string labelled(std::string label, auto number) {
    label += number_text(number);
    return label;
}

std::string value_text(const Number& number, bool as_held) {
    if (!number.word.empty()) return std::string(number.word);
    return with_kind(number.kind, [&]<class T>(T) -> std::string {
        if constexpr (std::is_same_v<T, bool>) {
            return number.rounded != 0 ? "true" : "false";
        } else {
            return number_text(from_bits<T>(as_held ? number.held : number.rounded));
        }
    });
}

std::string shape_text(const Number& number) {
    constexpr std::array names{"bool",   "int8",  "uint8",  "int16",   "uint16", "int32",
                               "uint32", "int64", "uint64", "float32", "float64"};
    std::string text = names[static_cast<std::size_t>(number.kind)];
    if (const Scale* scale = number.scale) {
        text +=
            labelled(" ", scale->first()) + labelled("..", scale->last()) + labelled(" x ", scale->step());
    }
    if (number.rotation != nullptr) text += labelled(" rotation ", number.rotation->bits());
    return number.wire_only() ? text + " wire-only" : text;
}

/// The bytes in quotes, with all but printable ASCII escaped, since they may come from the network.
std::string quoted(ByteView bytes) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text = "\"";
    for (const std::byte byte : bytes) {
        const auto code = std::to_integer<unsigned>(byte);
        if (code < 0x20 || code > 0x7E) {
            text += {'\\', 'x', digits[code / 16], digits[code % 16]};
            continue;
        }
        if (code == '"' || code == '\\') text += '\\';
        text += static_cast<char>(code);
    }
    return text + '"';
}

bool is_list(const Outline& outline) {
    return outline.group == Group::array || outline.group == Group::container;
}

/// Whether the parts of two outlines stand for the same things, and so can be compared one by one.
bool line_up(const Outline& ours, const Outline& theirs) {
    if (!ours.group || ours.group != theirs.group || ours.text != theirs.text) return false;
    return is_list(ours) || std::ranges::equal(ours.parts, theirs.parts, {}, &Outline::name, &Outline::name);
}

std::string path_to_part(const std::string& path, const Outline& whole, std::size_t index) {
    if (is_list(whole)) return path + "[" + number_text(index) + "]";
    if (whole.group != Group::record) return path;
    const std::string& name = whole.parts[index].name;
    if (name.empty() && whole.parts.size() == 1) return path;
    return (path.empty() ? path : path + ".") + (name.empty() ? number_text(index) : name);
}

void compare(const Outline& ours, const Outline& theirs, const std::string& path,
             std::vector<FieldDifference>& found) {
    if (!line_up(ours, theirs)) {
        FieldDifference difference{path.empty() ? "0" : path, to_string(ours), to_string(theirs)};
        if (difference.ours != difference.theirs) found.push_back(std::move(difference));
        return;
    }
    if (ours.parts.size() != theirs.parts.size()) {
        found.push_back({path.empty() ? "size" : path + ".size", number_text(ours.parts.size()),
                         number_text(theirs.parts.size())});
    }
    for (std::size_t i = 0; i < std::min(ours.parts.size(), theirs.parts.size()); ++i) {
        compare(ours.parts[i], theirs.parts[i], path_to_part(path, ours, i), found);
    }
}

/// Makes the shape of an array say its size and, if they are all alike, one element.
void abridge(Outline& array) {
    array.text = number_text(array.parts.size());
    if (array.parts.empty()) return;
    const std::string first = to_string(array.parts.front());
    if (std::ranges::all_of(array.parts, [&](const Outline& part) { return to_string(part) == first; })) {
        array.parts.resize(1);
    }
}

} // namespace

std::string to_string(const Outline& outline) {
    std::string parts;
    for (const Outline& part : outline.parts) {
        if (!parts.empty()) parts += ", ";
        if (!part.name.empty()) parts += part.name + ": ";
        parts += to_string(part);
    }
    if (outline.group == Group::record) return outline.text + "{" + parts + "}";
    if (is_list(outline)) return outline.text + "[" + parts + "]";
    return outline.text.empty() || parts.empty() ? outline.text + parts : outline.text + "(" + parts + ")";
}

std::vector<FieldDifference> differences_between(const Outline& ours, const Outline& theirs) {
    std::vector<FieldDifference> found;
    compare(ours, theirs, "", found);
    return found;
}

void Outliner::on_number(const Number& number) {
    add_leaf(subject_ == Subject::shape ? shape_text(number) : value_text(number, exact()));
}

void Outliner::on_count(std::size_t count) {
    Outline& group = open_.back();
    if (group.group == Group::optional) group.text = count == 0 ? "none" : "";
    if (group.group == Group::variant) group.text = labelled("#", count);
    if (group.group == Group::record) add_leaf(subject_ == Subject::shape ? "size" : number_text(count));
}

void Outliner::bytes(ByteView bytes) {
    add_leaf(subject_ == Subject::shape ? number_text(bytes.size()) + " bytes" : quoted(bytes));
}

void Outliner::open(Group group) {
    Outline outline = named();
    outline.group = group;
    if (subject_ == Subject::shape) {
        if (group == Group::text) outline.text = "text";
        if (group == Group::optional) outline.text = "optional";
        if (group == Group::variant) outline.text = "variant";
    }
    open_.push_back(std::move(outline));
}

void Outliner::close() {
    Outline closed = std::move(open_.back());
    open_.pop_back();
    if (subject_ == Subject::shape && closed.group == Group::array) abridge(closed);
    open_.back().parts.push_back(std::move(closed));
}

void Outliner::on_version(std::uint32_t version) {
    if (subject_ == Subject::shape && version != 0) open_.back().text += labelled("v", version);
}

bool Outliner::begin_sample(const std::type_info& type) {
    const auto outer =
        std::ranges::find_if(sampling_, [&](const std::type_info* open) { return *open == type; });
    if (outer != sampling_.end()) {
        add_leaf(labelled("up ", sampling_.end() - outer)); // The type holds itself.
        return false;
    }
    sampling_.push_back(&type);
    return true;
}

Outline Outliner::named() {
    const char* name = take_name();
    return {.name = name != nullptr ? name : ""};
}

void Outliner::add_leaf(std::string text) {
    Outline leaf = named();
    leaf.text = std::move(text);
    open_.back().parts.push_back(std::move(leaf));
}

} // namespace timewarp::detail
