#include "sync/peers/input_stream.hpp"

#include "game/simulation.hpp"
#include "sync/handshake.hpp"

namespace timewarp::detail::peers {

InputStream::InputStream(const Rules& rules, const Member& member, Frame sealed)
    : rules_(&rules), players_(players_of(member.seats)), first_(member.first),
      base_(std::max(sealed, first_ - 1)), last_(base_),
      inputs_(2 * stream_reach * players_.size(), idle_input(rules)), applicants_(2 * stream_reach) {}

void InputStream::append(FunctionRef<void(std::size_t, PlayerInput&)> fill,
                         const std::optional<Applicant>& applicant) {
    for (std::size_t column = 0; column < players_.size(); ++column) fill(column, slot(last_ + 1, column));
    applicants_[place(++last_)] = applicant;
}

void InputStream::write(BitWriter& out, InputCoder& coder, Frame before, Frame count,
                        bool reader_holds_before) const {
    out.put_varint(count);
    if (count == 0) return;
    out.put_bool(reader_holds_before);
    for (std::size_t column = 0; column < players_.size(); ++column) {
        coder.write(out, reader_holds_before ? input(before, column) : coder.idle(), count,
                    [&](Frame at) -> const PlayerInput& { return input(before + 1 + at, column); });
    }
    for (Frame at = 0; at < count; ++at) {
        if (const auto& sponsored = applicant(before + 1 + at)) {
            out.put_bool(true);
            out.put_varint(at);
            sponsored->write(out);
        }
    }
    out.put_bool(false);
}

InputStream::Run InputStream::read(BitReader& in, InputCoder& coder, Frame before, Frame sealed) {
    if (before > last_) return {};
    if (before <= sealed - stream_reach) return {Reading::stale};
    const Frame count = get_count(in, sealed + stream_reach - before);
    if (count == 0) return {in.ok() ? Reading::sound : Reading::malformed, before};

    const bool from_before = in.get_bool();
    if (from_before && before <= base_) return {};
    // What is new goes straight to its place, and counts only once the whole run has proved sound.
    for (std::size_t column = 0; column < players_.size(); ++column) {
        coder.read(in, from_before ? input(before, column) : coder.idle(), count,
                   [&](Frame at, const PlayerInput& said) {
                       const Frame frame = before + 1 + at;
                       if (frame <= last_) return;
                       if (!is_sound(frame, said)) in.refuse();
                       slot(frame, column) = said;
                   });
    }
    read_applicants(in, before, count);
    if (!in.ok()) return {};
    last_ = std::max(last_, before + count);
    return {Reading::sound, before + count};
}

bool InputStream::is_sound(Frame frame, const PlayerInput& input) const {
    if (input.guessed || input.left || input.joined != (frame == first_)) return false;
    return !input.joined || is_join_data(*rules_, input.join_data.bytes());
}

void InputStream::read_applicants(BitReader& in, Frame before, Frame count) {
    for (Frame frame = last_ + 1; frame <= before + count; ++frame) applicants_[place(frame)].reset();
    while (in.get_bool()) {
        const Frame frame = before + 1 + get_count(in, count - 1);
        const Applicant applicant = Applicant::read(in);
        if (frame > last_) applicants_[place(frame)] = applicant;
    }
}

} // namespace timewarp::detail::peers
