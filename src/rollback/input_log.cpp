#include "rollback/input_log.hpp"

#include "world/small_values.hpp"

#include <timewarp/codec/detail/inline.hpp>

#include <algorithm>

namespace timewarp::detail {
namespace {

constexpr Frame never = INT64_MAX;

void blank(PlayerInput& input) noexcept {
    input.value.clear();
    input.join_data.clear();
    input.view_lag = 0;
    input.guessed = input.joined = input.left = false;
}

} // namespace

void InputLog::Given::clear() noexcept {
    inputs.commands.clear();
    std::ranges::fill(said, Said::nothing);
}

InputLog::InputLog(Simulation& simulation, Frame window, Frame horizon)
    : simulation_(&simulation), type_(&simulation.rules()->input),
      players_(static_cast<std::size_t>(simulation.rules()->options.max_players)),
      frame_bytes_(players_ * type_->info.size),
      max_view_lag_(static_cast<ViewLag>(simulation.rules()->options.max_view_lag * view_lag_per_frame)),
      coder_(type_->info, "input"), idle_(idle_input(*simulation.rules())),
      default_join_data_(simulation.join_coder().encode(simulation.join_coder().default_value())),
      given_(window + horizon + 2, {{std::vector(players_, idle_)}, std::vector<Said>(players_)}),
      span_(window + 2), shown_(static_cast<std::size_t>(span_), {{std::vector(players_, idle_)}}),
      used_(shown_.size() * players_, {idle_.value}), values_(type_->info),
      seats_(players_, {InputPredictor(*type_, idle_.value), {idle_.value}, idle_.value}),
      stale_from_(players_ + 1, never) {
    const void* const neutral = coder_.decode(idle_.value.bytes());
    values_.reserve(used_.size());
    while (values_.size() < used_.size()) values_.append(neutral, 1);
    reset(0, nullptr);
}

bool InputLog::valid_value(Player player, ByteView value) {
    EncodedInput& accepted = seats_[player].accepted;
    if (value.empty() || equal_bytes(value, accepted.bytes())) return true;
    if (!coder_.accepts(value)) return false;
    accepted.assign(value);
    return true;
}

bool InputLog::valid_join_data(ByteView data) {
    return data.empty() || simulation_->join_coder().accepts(data);
}

bool InputLog::valid(const Command& command) {
    const std::span<ValueCoder> coders = simulation_->command_coders();
    return command.type < coders.size() && coders[command.type].accepts(command.value.bytes());
}

bool InputLog::valid(Frame frame, Player player, const PlayerInput& input) {
    // The authority mostly confirms what it has relayed.
    const Given* given = given_.find(frame);
    const bool seen = input.value == seats_[player].accepted ||
                      (given != nullptr && given->said[player] == Said::valid_value &&
                       input.value == given->inputs.players[player].value);
    return (seen || valid_value(player, input.value.bytes())) && valid_join_data(input.join_data.bytes());
}

bool InputLog::valid(Frame frame, const FrameInputs& inputs) {
    if (!stale_) prefetch_given(frame); // The first of an update's news.
    if (inputs.players.size() != players_ || inputs.commands.size() > max_commands_per_frame) return false;
    for (Player player = 0; player < std::ssize(seats_); ++player) {
        if (!valid(frame, player, inputs.players[player])) return false;
    }
    return std::ranges::all_of(inputs.commands, [this](const Command& command) { return valid(command); });
}

void InputLog::set_value(Frame frame, Player player, ByteView value, ViewLag lag) {
    Given& given = amend_input(frame, player);
    PlayerInput& input = given.inputs.players[player];
    input.value.assign(value.empty() ? idle_.value.bytes() : value);
    input.view_lag = std::min(lag, max_view_lag_);
    input.guessed = false;
    given.said[player] = Said::value; // last, since the copy can throw
}

void InputLog::guess(Frame frame, Player player) {
    if (missing(frame, player)) amend_input(frame, player).inputs.players[player].guessed = true;
}

void InputLog::join(Frame frame, Player player, ByteView data) {
    PlayerInput& input = amend_input(frame, player).inputs.players[player];
    input.join_data.assign(data);
    input.joined = true; // after the copy, which can throw
    // Systems cannot tell the default from none, so neither must a comparison.
    if (input.join_data == default_join_data_) input.join_data.clear();
}

void InputLog::leave(Frame frame, Player player) {
    amend_input(frame, player).inputs.players[player].left = true;
}

Status InputLog::add_command(Frame frame, std::uint16_t type, ByteView value) {
    std::vector<Command>& commands = amend(frame, players_).inputs.commands;
    if (commands.size() == max_commands_per_frame) return Status::full;
    commands.push_back({type, Encoded(value)});
    return Status::ok;
}

TIMEWARP_FLATTEN void InputLog::set(Frame frame, Player player, const PlayerInput& input) {
    const Given* before = given_.find(frame);
    if (before != nullptr && before->said[player] >= Said::value && before->inputs.players[player] == input)
        return;

    Given& given = amend_input(frame, player);
    PlayerInput& held = given.inputs.players[player];
    held.value = input.value.empty() ? idle_.value : input.value;
    held.view_lag = std::min(input.view_lag, max_view_lag_);
    held.guessed = input.guessed;
    held.joined = false;
    held.left = input.left;
    held.join_data.clear();
    given.said[player] = Said::valid_value;
    if (input.joined) join(frame, player, input.join_data.bytes());
}

void InputLog::set(Frame frame, const FrameInputs& inputs) {
    for (std::size_t i = 0; i < players_; ++i) set(frame, static_cast<Player>(i), inputs.players[i]);
    if (given_.find(frame)->inputs.commands != inputs.commands)
        amend(frame, players_).inputs.commands = inputs.commands;
}

bool InputLog::missing(Frame frame, Player player) const noexcept {
    if (frame >= oldest_ && frame <= settled_) return used(frame).players[player].predicted;
    const Given* given = given_.find(frame);
    const Said said = given != nullptr ? given->said[player] : Said::nothing;
    return said == Said::nothing || (said == Said::no_value && !given->inputs.players[player].guessed);
}

void InputLog::revise(Mismatch& mismatch) {
    if (!stale_) return;
    ++revision_;
    for (std::size_t player = 0; player < players_; ++player) {
        if (stale_from_[player] != never) resolve(stale_from_[player], prepared_, player, &mismatch);
    }
    for (Frame frame = stale_from_.back(); frame <= prepared_; ++frame) resolve_commands(frame, &mismatch);
    std::ranges::fill(stale_from_, never);
    stale_ = false;
}

void InputLog::prepare(Frame frame) {
    ++revision_;
    for (std::size_t player = 0; player < players_; ++player) resolve(frame, frame, player, nullptr);
    resolve_commands(frame, nullptr);
}

const FrameInputs& InputLog::shown(Frame frame) {
    Shown& shown = shown_[place_of(frame)];
    if (shown.revision == revision_) return shown.inputs;
    for (std::size_t player = 0; player < players_; ++player) {
        const UsedInput& used = used_at(frame, player);
        PlayerInput& input = shown.inputs.players[player];
        input.value = used.value;
        input.view_lag = used.marks.view_lag;
        input.guessed = used.marks.guessed;
        input.joined = used.marks.joined;
        input.left = used.marks.left;
        if (!input.joined) input.join_data.clear();
    }
    shown.revision = revision_;
    return shown.inputs;
}

void InputLog::advance_to(Frame prepared, Frame oldest) noexcept {
    prepared_ = prepared;
    oldest_ = oldest;
    if (prepared + 1 == lap_start_ + span_) lap_start_ += span_;
    if (oldest - 1 > settled_) given_.erase(oldest - 1);
    prefetch_next();

    // The next frame takes this one's place. If the one after it has a basis of its own, nothing needs it.
    const Frame dropped = prepared + 1 - span_;
    for (std::size_t player = 0; player < players_; ++player) {
        if (used_at(dropped + 1, player).basis != dropped) continue;
        UsedInput& used = used_at(dropped, player);
        std::swap(seats_[player].old_basis, used); // A copy could throw.
        used.value.clear();                        // It no longer goes with what is in values_.
    }
}

void InputLog::settle(Frame first, Frame last) noexcept {
    for (Frame frame = first; frame <= last; ++frame) given_.erase(frame);
    settled_ = last;
}

void InputLog::prefetch_next() const noexcept {
    const std::size_t place = place_of(prepared_ + 1);
    prefetch_object(shown_[place]);
    prefetch(values_[place * players_], frame_bytes_);
    prefetch(&used_[place_of(prepared_ + 3 - span_) * players_], players_ * sizeof(UsedInput));
}

void InputLog::prefetch_given(Frame first) const noexcept {
    constexpr Frame usual_frames = 6;
    for (Frame frame = first; frame <= given_.last() && frame - first < usual_frames; ++frame) {
        const Given* given = given_.find(frame);
        if (given == nullptr) continue;
        prefetch(given->said.data());
        prefetch_elements(given->inputs.players);
    }
}

void InputLog::reset(Frame frame, const FrameInputs* inputs) {
    given_.clear();
    prepared_ = frame - 1;
    settled_ = no_frame;
    lap_start_ = oldest_ = frame;
    stale_from_.assign(stale_from_.size(), never);
    stale_ = false;
    for (Seat& seat : seats_) seat.last_said = no_frame;
    if (inputs != nullptr) set(frame, *inputs);
    for (UsedInput& used : used_) used.basis = no_frame;
    prepare(frame);
    prepared_ = frame;
}

InputLog::Given& InputLog::amend(Frame frame, std::size_t index) {
    if (frame <= prepared_) {
        stale_from_[index] = std::min(stale_from_[index], frame);
        stale_ = true;
    }
    return given_.obtain(frame);
}

InputLog::Given& InputLog::amend_input(Frame frame, Player player) {
    Given& given = amend(frame, player);
    if (given.said[player] == Said::nothing) {
        blank(given.inputs.players[player]);
        given.said[player] = Said::no_value;
        seats_[player].last_said = std::max(seats_[player].last_said, frame);
    }
    return given;
}

const UsedInput& InputLog::input_of_basis(Frame basis, std::size_t player) noexcept {
    if (basis == no_frame) return unsaid_;
    return basis > prepared_ + 1 - span_ ? used_at(basis, player) : seats_[player].old_basis;
}

inline void InputLog::overwrite(std::size_t cell, InputValue value) {
    EncodedInput& encoded = used_[cell].value;
    encoded.clear(); // If a copy throws, the cell must not pass for its old value.
    assign_small_value(type_->info, values_[cell], value.decoded);
    encoded = *value.encoded;
}

void InputLog::resolve(Frame first, Frame last, std::size_t player, Mismatch* mismatch) {
    Frame unresolved = first;
    for (Frame frame = first; frame <= std::min(last, seats_[player].last_said); ++frame) {
        const Given* given = given_.find(frame);
        if (given == nullptr || given->said[player] == Said::nothing) continue;
        if (unresolved < frame) predict(unresolved, frame - 1, player, mismatch);
        resolve_said(frame, player, *given, mismatch);
        unresolved = frame + 1;
    }
    if (unresolved <= last) predict(unresolved, last, player, mismatch);
}

TIMEWARP_FLATTEN void InputLog::resolve_said(Frame frame, std::size_t player, const Given& given,
                                             Mismatch* mismatch) {
    const PlayerInput& said = given.inputs.players[player];
    const bool known = given.said[player] >= Said::value;
    InputPredictor& predictor = seats_[player].predictor;
    const Frame basis = said.left ? no_frame : used_at(frame - 1, player).basis;
    const auto prediction = [&] {
        predictor.start_from(input_of_basis(basis, player).value, coder_);
        return predictor.at(frame - basis, coder_);
    };
    const InputValue value = known ? InputValue{&said.value} : prediction();
    const InputMarks marks{known ? said.view_lag : input_of_basis(basis, player).marks.view_lag, said.guessed,
                           said.joined, said.left};

    const std::size_t place = place_of(frame);
    UsedInput& used = used_at(frame, player);
    const auto join_data = [&]() -> EncodedInput& { return shown_[place].inputs.players[player].join_data; };
    const bool same_value = used.value == *value.encoded;
    if (!same_value || used.marks != marks || (said.joined && join_data() != said.join_data)) {
        if (mismatch != nullptr)
            mismatch->input(frame, static_cast<Player>(player), used.value, *value.encoded);
        if (!same_value) {
            overwrite(place * players_ + player,
                      {value.encoded, known ? predictor.decoded(said.value, coder_) : value.decoded});
        }
        if (said.joined) join_data() = said.join_data;
        used.marks = marks;
    }
    used.predicted = !known && !said.guessed;
    // The authority's guess was made from the last real input, and so will its next be.
    const bool real = known && !(said.guessed && *prediction().encoded == said.value);
    used.basis = real && (said.joined || !said.left) ? frame : basis;
}

TIMEWARP_FLATTEN void InputLog::predict(Frame first, Frame last, std::size_t player, Mismatch* mismatch) {
    const Frame basis = used_at(first - 1, player).basis;
    const UsedInput& known = input_of_basis(basis, player);
    const InputMarks marks{known.marks.view_lag};
    InputPredictor& predictor = seats_[player].predictor;
    predictor.start_from(known.value, coder_);
    const Frame last_held = basis + predictor.held_until(first - basis, last - basis);

    const std::size_t stride = players_;
    const std::span ring(used_);
    std::size_t cell = place_of(first) * stride + player;
    for (Frame frame = first; frame <= last;) {
        const InputValue value = predictor.at(frame - basis, coder_);
        for (const Frame end = std::max(frame, last_held); frame <= end; ++frame) {
            UsedInput& used = ring[cell];
            if (used.value != *value.encoded || used.marks != marks) {
                if (mismatch != nullptr)
                    mismatch->input(frame, static_cast<Player>(player), used.value, *value.encoded);
                overwrite(cell, value);
                used.marks = marks;
            }
            used.predicted = true;
            used.basis = basis;
            cell = cell + stride < ring.size() ? cell + stride : player;
        }
    }
}

void InputLog::resolve_commands(Frame frame, Mismatch* mismatch) {
    const Given* given = given_.find(frame);
    const auto commands = given != nullptr ? std::span(given->inputs.commands) : std::span<const Command>();
    std::vector<Command>& used = shown_[place_of(frame)].inputs.commands;
    if (std::ranges::equal(used, commands)) return;
    if (mismatch != nullptr) mismatch->commands(frame);
    used.assign(commands.begin(), commands.end());
}

} // namespace timewarp::detail
