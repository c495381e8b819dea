#include "sync/handshake.hpp"

#include "game/simulation.hpp"
#include "sync/transcoder.hpp"

#include <timewarp/codec/detail/hash.hpp>

#include <algorithm>
#include <map>

namespace timewarp::detail {
namespace {

constexpr Frame max_tick_rate = 10'000;
constexpr Frame max_players = 1024;
constexpr Frame max_view_lag = 255;

constexpr std::size_t max_traits = 8192;
constexpr std::size_t longest_shape = 160;
constexpr std::size_t differences_named = 3;

std::uint64_t hash_text(std::string_view text, std::uint64_t seed = 0) {
    return hash_bytes(std::as_bytes(std::span(text)), seed);
}

std::string shape_of(const TypeInfo& type) {
    const std::string shape = type.codec->shape();
    return shape.size() <= longest_shape ? shape
                                         : "a long list of fields, #" + std::to_string(hash_text(shape));
}

std::string named(std::string_view kind, const std::string& name) {
    return std::string(kind) + " \"" + name + '"';
}

} // namespace

std::vector<Trait> traits_of(const Rules& rules, Tracking depth) {
    std::vector<Trait> traits{
        {"the tick rate", std::to_string(rules.options.tick_rate)},
        {"the number of players", std::to_string(rules.options.max_players)},
        {"the most view lag", std::to_string(rules.options.max_view_lag)},
        {"the input type", shape_of(rules.input.info)},
        {"the join data type", shape_of(rules.join_data)},
    };
    for (const StateType& type : rules.schema->up_to(depth)) {
        const bool config = type.info.key == rules.config;
        const std::string_view kind = config ? "configuration" : type.resource() ? "resource" : "component";
        traits.push_back({named(kind, type.name), shape_of(type.info)});
    }
    for (const NamedType& type : rules.commands.all())
        traits.push_back({named("command", type.name), shape_of(type.info)});
    for (const NamedType& type : rules.messages.all())
        traits.push_back({named("message", type.name), shape_of(type.info)});
    for (const NamedType& type : rules.effects.all()) {
        traits.push_back(
            {named(type.effect.replicated ? "replicated effect" : "effect", type.name), shape_of(type.info)});
    }
    std::ranges::sort(traits, {}, &Trait::name);
    return traits;
}

std::uint64_t fingerprint(const std::vector<Trait>& traits) {
    std::uint64_t hash = 0;
    for (const Trait& trait : traits) hash = hash_text(trait.value, hash_text(trait.name, hash));
    return hash;
}

std::string describe_difference(const std::vector<Trait>& ours, const std::vector<Trait>& theirs,
                                std::string_view other) {
    std::map<std::string_view, std::pair<const Trait*, const Trait*>> by_name;
    for (const Trait& trait : ours) by_name[trait.name].first = &trait;
    for (const Trait& trait : theirs) by_name[trait.name].second = &trait;

    std::string text;
    std::size_t count = 0;
    for (const auto& [name, pair] : by_name) {
        const auto [our, their] = pair;
        if (our != nullptr && their != nullptr && our->value == their->value) continue;
        if (++count > differences_named) continue;
        text.append(count == 1 ? ": " : "; ").append(name);
        if (our == nullptr) {
            text.append(" is missing here");
        } else if (their == nullptr) {
            text.append(" is unknown to ").append(other);
        } else {
            text.append(" is ")
                .append(our->value)
                .append(" here but ")
                .append(their->value)
                .append(" at ")
                .append(other);
        }
    }
    if (count > differences_named) text += "; and " + std::to_string(count - differences_named) + " more";
    return "the game differs from that of " + std::string(other) + text;
}

bool takes_join_data(const Rules& rules) {
    return !Transcoder(rules.join_data, "join data").encode_default().empty();
}

bool is_join_data(const Rules& rules, ByteView bytes) {
    return bytes.size() <= max_join_data_bytes &&
           (bytes.empty() || ValueCoder(rules.join_data, "join data").accepts(bytes));
}

bool is_config(const Rules& rules, ByteView bytes) {
    return bytes.size() <= max_config_bytes && valid_config(rules, bytes);
}

void Hello::write(BitWriter& out) const {
    out.put(fingerprint, 64);
    out.put(content_hash, 64);
    out.put_varint(players);
    put_blob(out, join_data.bytes());
    out.put_bool(adaptable);
}

Hello Hello::read(BitReader& in) {
    Hello hello{in.get(64), in.get(64), static_cast<int>(in.get_varint(max_local_players))};
    get_blob(in, hello.join_data, max_join_data_bytes);
    hello.adaptable = in.get_bool();
    return hello;
}

void write_terms(BitWriter& out, const GameOptions& options) {
    out.put_varint(options.tick_rate - 1);
    out.put_varint(options.max_players - 1);
    out.put_varint(options.max_view_lag);
}

GameOptions read_terms(BitReader& in, GameOptions ours) {
    ours.tick_rate = static_cast<int>(get_count(in, max_tick_rate - 1) + 1);
    ours.max_players = static_cast<int>(get_count(in, max_players - 1) + 1);
    ours.max_view_lag = get_count(in, max_view_lag);
    return ours;
}

void Welcome::write(BitWriter& out) const {
    out.put(seed, 64);
    put_blob(out, config.bytes());
    out.put_varint(players.size());
    for (const Player player : players) out.put_varint(player);
}

Welcome Welcome::read(BitReader& in, const Rules& rules) {
    Welcome welcome{in.get(64)};
    get_blob(in, welcome.config, max_config_bytes);
    if (!is_config(rules, welcome.config.bytes())) in.refuse();
    for (std::uint64_t left = in.get_varint(max_local_players); left > 0; --left) {
        const auto player = static_cast<Player>(get_count(in, rules.options.max_players - 1));
        if (std::ranges::find(welcome.players, player) != welcome.players.end()) in.refuse();
        welcome.players.push_back(player);
    }
    return welcome;
}

void Farewell::write(BitWriter& out) const {
    out.put(reason, 8);
    put_text(out, text);
    const std::size_t count = std::min(traits.size(), max_traits);
    out.put_varint(count);
    for (const Trait& trait : std::span(traits).first(count)) {
        put_text(out, trait.name);
        put_text(out, trait.value);
    }
}

Farewell Farewell::read(BitReader& in) {
    Farewell farewell{static_cast<std::uint8_t>(in.get(8)), get_text(in)};
    for (std::uint64_t left = in.get_varint(max_traits); left > 0 && in.ok(); --left) {
        farewell.traits.push_back({get_text(in), get_text(in)});
    }
    return farewell;
}

} // namespace timewarp::detail
