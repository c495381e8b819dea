#include "record/header.hpp"

#include "verify/words.hpp"

#include <timewarp/rollback/timeline.hpp>

#include <algorithm>

namespace timewarp::detail {
namespace {

constexpr std::size_t max_title_bytes = 256;
constexpr std::size_t max_described_types = std::size_t{1} << 17;
constexpr std::size_t max_quoted_bytes = 300;

std::vector<TypeDescription> types_of(const Rules& rules) {
    const auto shape_of = [](const TypeInfo& info) { return info.codec ? info.codec->shape() : ""; };
    std::vector<TypeDescription> types;
    for (const StateType& type : rules.schema->up_to(Tracking::unsent)) {
        const std::string unsent = type.tracking == Tracking::unsent ? "unsent " : "";
        types.push_back(
            {unsent + (type.resource() ? "resource" : "component"), type.name, shape_of(type.info)});
    }
    types.push_back({"input", "", shape_of(rules.input.info)});
    types.push_back({"join data", "", shape_of(rules.join_data)});
    for (const NamedType& type : rules.commands.all())
        types.push_back({"command", type.name, shape_of(type.info)});
    return types;
}

/// Cuts UTF-8 between characters.
std::string cut(std::string_view text, std::size_t most) {
    if (text.size() <= most) return std::string(text);
    while (most > 0 && (static_cast<unsigned char>(text[most]) & 0xC0) == 0x80) --most;
    return std::string(text.substr(0, most));
}

std::string quotable(std::string_view text) {
    return printable(cut(text, max_quoted_bytes)) + (text.size() > max_quoted_bytes ? "..." : "");
}

std::string called(const TypeDescription& type) {
    return "the " + quotable(type.kind) + (type.name.empty() ? "" : " \"" + quotable(type.name) + "\"");
}

std::string type_difference(std::span<const TypeDescription> file, std::span<const TypeDescription> game) {
    const auto find = [](std::span<const TypeDescription> among, const TypeDescription& like) {
        const auto same = [&](const TypeDescription& type) {
            return type.kind == like.kind && type.name == like.name;
        };
        const auto found = std::ranges::find_if(among, same);
        return found != among.end() ? &*found : nullptr;
    };
    for (const TypeDescription& type : file) {
        const TypeDescription* ours = find(game, type);
        if (ours == nullptr) return "it has " + called(type) + ", which this game lacks";
        if (ours->shape == type.shape) continue;
        return called(type) + " is " + quotable(type.shape) + " there, and " + quotable(ours->shape) +
               " here";
    }
    for (const TypeDescription& type : game) {
        if (find(file, type) == nullptr) return "it lacks " + called(type);
    }
    return "";
}

std::string option_difference(const GameOptions& file, const GameOptions& game) {
    const auto differs = [](std::string_view name, Frame there, Frame here) {
        return "its " + std::string(name) + " is " + std::to_string(there) + ", not " + std::to_string(here);
    };
    if (file.tick_rate != game.tick_rate) return differs("tick_rate", file.tick_rate, game.tick_rate);
    if (file.max_players != game.max_players)
        return differs("max_players", file.max_players, game.max_players);
    if (file.max_view_lag != game.max_view_lag)
        return differs("max_view_lag", file.max_view_lag, game.max_view_lag);
    return "";
}

void put_header(BitWriter& out, const Header& header) {
    put_string(out, header.title);
    out.put_varint(static_cast<std::uint64_t>(header.game.tick_rate));
    out.put_varint(static_cast<std::uint64_t>(header.game.max_players));
    out.put_varint(static_cast<std::uint64_t>(header.game.revival_frames));
    out.put_varint(static_cast<std::uint64_t>(header.game.max_view_lag));
    out.put_varint(static_cast<std::uint64_t>(header.role));
    out.put(header.seed, 64);
    put_counted(out, header.config.bytes());
    out.put_varint(header.types.size());
    for (const TypeDescription& type : header.types) {
        put_string(out, type.kind);
        put_string(out, type.name);
        put_string(out, type.shape);
    }
}

bool get_header(BitReader& in, Header& header) {
    header.title = printable(cut(get_string(in), max_title_bytes));
    header.game.tick_rate = static_cast<int>(in.get_varint(10'000));
    header.game.max_players = static_cast<int>(in.get_varint(1024));
    header.game.revival_frames = static_cast<Frame>(in.get_varint(INT64_MAX));
    header.game.max_view_lag = static_cast<Frame>(in.get_varint(255));
    header.role = static_cast<Role>(in.get_varint(static_cast<std::uint64_t>(Role::client)));
    header.seed = in.get(64);
    Bytes scratch;
    header.config.assign(get_counted(in, scratch));
    for (std::uint64_t left = in.get_varint(max_described_types); left > 0 && in.ok(); --left) {
        TypeDescription& type = header.types.emplace_back();
        type.kind = get_string(in);
        type.name = get_string(in);
        type.shape = get_string(in);
    }
    return in.ok() && header.game.tick_rate > 0 && header.game.max_players > 0;
}

} // namespace

Header header_of(const Timeline& timeline, std::string_view title) {
    const Rules& rules = *rules_of(timeline);
    const TimelineOptions& options = timeline.options();
    return {cut(title, max_title_bytes),
            rules.options,
            options.role,
            options.seed,
            options.config,
            types_of(rules)};
}

Bytes file_start(FileKind kind, const Header& header) {
    Bytes bytes;
    append_prefix(bytes, kind);
    append(bytes, RecordMaker().make(RecordKind::header, [&](BitWriter& out) { put_header(out, header); }));
    return bytes;
}

Result<OpenedFile> open_file(ByteView file, FileKind kind) {
    const Result<int> format = read_prefix(file, kind);
    if (!format) return Failure{format.error()};

    OpenedFile opened{*format, {}, RecordReader(file)};
    const std::optional<Record> record = opened.records.next();
    if (!record && !opened.records.damaged()) return Failure{"it is cut short in its header"};
    BitReader in(record && record->kind == RecordKind::header ? record->payload : ByteView());
    if (!get_header(in, opened.header)) return Failure{"its header is damaged"};
    return opened;
}

std::string objection(const Header& header, const Rules& rules) {
    std::string difference = type_difference(header.types, types_of(rules));
    if (difference.empty()) difference = option_difference(header.game, rules.options);
    if (difference.empty()) return "";
    return "it is of another game" + (header.title.empty() ? "" : " (\"" + header.title + "\")") + ": " +
           difference;
}

} // namespace timewarp::detail
