#include "sync/peers/greeting.hpp"

#include "sync/peers/peer_link.hpp"

#include <algorithm>

namespace timewarp::detail::peers {
namespace {

/// It spells "tw peers".
constexpr std::uint64_t greeting_key = 0x7372'6565'7020'7774;
constexpr unsigned line_bits = 3;
/// A plan's low bits are its checksum interval, and the next is always set.
constexpr std::uint64_t plan_mark = 1 << 17;
constexpr std::size_t max_hashes = 448;
/// A call with trait hashes is padded to this, which is the room for its answer.
constexpr std::size_t padded_bits = std::size_t{8} * 1000;
constexpr std::size_t max_listed_bytes = 800;
constexpr std::size_t max_listed = 8;

std::uint16_t short_hash(const Trait& trait) {
    return static_cast<std::uint16_t>(fingerprint({trait}));
}

Call read_call(BitReader& in, std::uint64_t nonce, std::uint8_t line) {
    const std::size_t size_bits = in.bits_left();
    Call call{static_cast<std::uint16_t>(in.get(16)), nonce, line};
    if (call.version != protocol_version) return call;
    call.fingerprint = in.get(64);
    call.content_hash = in.get(64);
    call.plan = in.get(64);
    call.seats = static_cast<Seats>(in.get(max_seats));
    call.cookie = in.get(64);
    call.trait_hashes.resize(in.get_varint(size_bits < padded_bits ? 0 : max_hashes));
    for (std::uint16_t& hash : call.trait_hashes) hash = static_cast<std::uint16_t>(in.get(16));
    return call;
}

Answer read_answer(BitReader& in, std::uint64_t nonce, std::uint8_t line) {
    Answer answer{nonce, line,
                  static_cast<Verdict>(in.get_varint(static_cast<std::uint64_t>(Verdict::running)))};
    if (answer.verdict == Verdict::protocol_differs) return answer;
    answer.nonce = in.get(64);
    answer.seats = static_cast<Seats>(in.get(max_seats));
    answer.founders = in.get(64);
    answer.cookie = in.get(64);
    for (std::uint64_t left = in.get_varint(max_listed); left > 0; --left) {
        answer.other_traits.push_back({get_text(in), get_text(in)});
    }
    for (std::uint64_t left = in.get_varint(max_hashes); left > 0; --left) {
        answer.unknown_traits.push_back(in.get_bool());
    }
    return answer;
}

void send_greeting(Transport& transport, const Address& to, const Call& call, bool is_answer,
                   FunctionRef<void(BitWriter&)> write_rest) {
    Bytes buffer;
    KeyedDatagram datagram(buffer);
    datagram.out().put_bool(is_answer);
    datagram.out().put(call.nonce, 64);
    datagram.out().put(call.line, line_bits);
    write_rest(datagram.out());
    transport.send(to, datagram.finish(greeting_key));
}

} // namespace

Build::Build(const Rules& rules, std::uint64_t content)
    : traits(traits_of(rules, Tracking::unsent)), fingerprint(detail::fingerprint(traits)),
      content_hash(content) {}

std::uint64_t make_plan(std::uint64_t match_hash, Frame checksum_interval) noexcept {
    return (match_hash & ~(plan_mark - 1)) | plan_mark | static_cast<std::uint64_t>(checksum_interval);
}

Frame checksum_interval_of(std::uint64_t plan) noexcept {
    return static_cast<Frame>(plan % plan_mark);
}

void send_call(Transport& transport, const Address& to, const Call& call) {
    send_greeting(transport, to, call, false, [&](BitWriter& out) {
        const std::size_t start = out.bit_count();
        out.put(call.version, 16);
        out.put(call.fingerprint, 64);
        out.put(call.content_hash, 64);
        out.put(call.plan, 64);
        out.put(call.seats, max_seats);
        out.put(call.cookie, 64);
        out.put_varint(call.trait_hashes.size());
        for (const std::uint16_t hash : call.trait_hashes) out.put(hash, 16);
        while (!call.trait_hashes.empty() && out.bit_count() < start + padded_bits) out.put(0, 8);
    });
}

void send_answer(Transport& transport, const Address& to, const Call& call, const Answer& answer) {
    send_greeting(transport, to, call, true, [&](BitWriter& out) {
        out.put_varint(static_cast<std::uint64_t>(answer.verdict));
        if (answer.verdict == Verdict::protocol_differs) return;
        out.put(answer.nonce, 64);
        out.put(answer.seats, max_seats);
        out.put(answer.founders, 64);
        out.put(answer.cookie, 64);
        out.put_varint(answer.other_traits.size());
        for (const Trait& trait : answer.other_traits) {
            put_text(out, trait.name);
            put_text(out, trait.value);
        }
        out.put_varint(answer.unknown_traits.size());
        for (const bool unknown : answer.unknown_traits) out.put_bool(unknown);
    });
}

std::variant<std::monostate, Call, Answer> read_greeting(ByteView datagram) {
    std::variant<std::monostate, Call, Answer> greeting;
    std::optional<BitReader> in = KeyedDatagram::open(datagram, greeting_key);
    if (!in) return greeting;
    const bool is_answer = in->get_bool();
    const std::uint64_t nonce = in->get(64);
    const auto line = static_cast<std::uint8_t>(in->get(line_bits));
    if (is_answer) {
        greeting = read_answer(*in, nonce, line);
    } else {
        greeting = read_call(*in, nonce, line);
    }
    if (!in->ok()) greeting = std::monostate();
    return greeting;
}

std::optional<Answer> refuse_other_build(const Call& call, const Build& build) {
    if (call.version != protocol_version) return Answer{.verdict = Verdict::protocol_differs};
    if (call.fingerprint == build.fingerprint) {
        if (call.content_hash == build.content_hash) return std::nullopt;
        return Answer{.verdict = Verdict::content_differs};
    }
    Answer answer{.verdict = Verdict::game_differs};
    if (call.trait_hashes.empty()) return answer;

    const std::vector<std::uint16_t> ours = trait_hashes(build);
    for (const std::uint16_t hash : call.trait_hashes) {
        answer.unknown_traits.push_back(std::ranges::find(ours, hash) == ours.end());
    }
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < ours.size() && answer.other_traits.size() < max_listed; ++i) {
        if (std::ranges::find(call.trait_hashes, ours[i]) != call.trait_hashes.end()) continue;
        bytes += build.traits[i].name.size() + build.traits[i].value.size();
        if (bytes <= max_listed_bytes) answer.other_traits.push_back(build.traits[i]);
    }
    return answer;
}

std::vector<std::uint16_t> trait_hashes(const Build& build) {
    std::vector<std::uint16_t> hashes(std::min(build.traits.size(), max_hashes));
    for (std::size_t i = 0; i < hashes.size(); ++i) hashes[i] = short_hash(build.traits[i]);
    return hashes;
}

std::string describe_other_game(const Answer& answer, const Build& build, std::string_view other) {
    std::vector<Trait> ours;
    for (std::size_t i = 0; i < std::min(answer.unknown_traits.size(), build.traits.size()); ++i) {
        if (answer.unknown_traits[i]) ours.push_back(build.traits[i]);
    }
    return describe_difference(ours, answer.other_traits, other);
}

} // namespace timewarp::detail::peers
