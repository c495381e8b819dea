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
      max_view_lag_(static_cast<ViewLag>(simulation.rules()->options.max_view_lag * view_lag_per_frame)),
      coder_(type_->info, "input"), idle_(idle_input(*simulation.rules())),
      default_join_data_(simulation.join_coder().encode(simulation.join_coder().default_value())),
      given_(window + horizon + 2, {{std::vector(players_, idle_)}, std::vector<Said>(players_)}),
      span_(window + 2), used_(static_cast<std::size_t>(span_), {std::vector(players_, idle_)}),
      values_(type_->info), bases_(used_.size() * players_), predicted_(bases_.size()),
      seats_(players_, {InputPredictor(*type_, idle_.value), idle_, idle_.value, no_frame, {idle_.value}}),
      stale_from_(players_ + 1, never) {
    const void* const neutral = coder_.decode(idle_.value.bytes());
    values_.reserve(bases_.size());
    while (values_.size() < bases_.size()) values_.append(neutral, 1);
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

bool InputLog::valid(Player player, const PlayerInput& input) {
    return (input.value == seats_[player].accepted || valid_value(player, input.value.bytes())) &&
           valid_join_data(input.join_data.bytes());
}

bool InputLog::valid(const FrameInputs& inputs) {
    if (inputs.players.size() != players_ || inputs.commands.size() > max_commands_per_frame) return false;
    for (std::size_t i = 0; i < players_; ++i) {
        if (!valid(static_cast<Player>(i), inputs.players[i])) return false;
    }
    return std::ranges::all_of(inputs.commands, [this](const Command& command) { return valid(command); });
}

void InputLog::set_value(Frame frame, Player player, ByteView value, ViewLag lag) {
    PlayerInput& input = amend_input(frame, player);
    input.value.assign(value.empty() ? idle_.value.bytes() : value);
    input.view_lag = std::min(lag, max_view_lag_);
    input.guessed = false;
    given_.find(frame)->said[player] = Said::value; // last, since the copy can throw
}

void InputLog::guess(Frame frame, Player player) {
    if (missing(frame, player)) amend_input(frame, player).guessed = true;
}

void InputLog::join(Frame frame, Player player, ByteView data) {
    PlayerInput& input = amend_input(frame, player);
    input.join_data.assign(data);
    input.joined = true; // after the copy, which can throw
    // Systems cannot tell the default from none, so neither must a comparison.
    if (input.join_data == default_join_data_) input.join_data.clear();
}

void InputLog::leave(Frame frame, Player player) {
    amend_input(frame, player).left = true;
}

Status InputLog::add_command(Frame frame, std::uint16_t type, ByteView value) {
    std::vector<Command>& commands = amend(frame, players_).inputs.commands;
    if (commands.size() == max_commands_per_frame) return Status::full;
    commands.push_back({type, Encoded(value)});
    return Status::ok;
}

void InputLog::set(Frame frame, Player player, const PlayerInput& input) {
    // The authority mostly confirms what was said before.
    const Given* given = given_.find(frame);
    if (given != nullptr && given->said[player] == Said::value && given->inputs.players[player] == input)
        return;

    set_value(frame, player, input.value.bytes(), input.view_lag);
    PlayerInput& held = amend_input(frame, player);
    held.joined = false;
    held.join_data.clear();
    if (input.joined) join(frame, player, input.join_data.bytes());
    held.guessed = input.guessed;
    held.left = input.left;
}

void InputLog::set(Frame frame, const FrameInputs& inputs) {
    for (std::size_t i = 0; i < players_; ++i) set(frame, static_cast<Player>(i), inputs.players[i]);
    if (given_.find(frame)->inputs.commands != inputs.commands)
        amend(frame, players_).inputs.commands = inputs.commands;
}

bool InputLog::missing(Frame frame, Player player) const noexcept {
    const Given* given = given_.find(frame);
    const Said said = given != nullptr ? given->said[player] : Said::nothing;
    return said == Said::nothing || (said == Said::no_value && !given->inputs.players[player].guessed);
}

void InputLog::revise(Mismatch& mismatch) {
    if (!stale_) return;
    for (std::size_t player = 0; player < players_; ++player) {
        if (stale_from_[player] != never) resolve(stale_from_[player], prepared_, player, &mismatch);
    }
    for (Frame frame = stale_from_.back(); frame <= prepared_; ++frame) resolve_commands(frame, &mismatch);
    std::ranges::fill(stale_from_, never);
    stale_ = false;
}

void InputLog::prepare(Frame frame) {
    std::fill_n(&predicted_[place_of(frame) * players_], players_, 1);
    for (std::size_t player = 0; player < players_; ++player) resolve(frame, frame, player, nullptr);
    resolve_commands(frame, nullptr);
}

void InputLog::advance_to(Frame prepared, Frame oldest) noexcept {
    prepared_ = prepared;
    if (prepared + 1 == lap_start_ + span_) lap_start_ += span_;
    given_.erase(oldest - 1);
    prefetch_next(oldest);

    // The next frame takes this one's place. If the one after it has a basis of its own, nothing needs it.
    const Frame dropped = prepared + 1 - span_;
    for (std::size_t player = 0; player < players_; ++player) {
        if (basis_after(dropped + 1, player) == dropped)
            seats_[player].old_basis = used_[place_of(prepared + 1)].players[player];
    }
}

void InputLog::prefetch_next(Frame oldest) const noexcept {
    if (const Given* next = given_.find(oldest)) {
        prefetch_elements(next->inputs.players);
        prefetch(next->said.data());
    }
    const std::size_t place = place_of(prepared_ + 1);
    prefetch_elements(used_[place].players);
    prefetch(values_[place * players_], players_ * type_->info.size);
    prefetch(&predicted_[place * players_]);
    const std::size_t later = place_of(prepared_ + 4 - span_);
    prefetch_object(used_[later]);
    prefetch(&bases_[later * players_], players_ * sizeof(Frame));
}

void InputLog::reset(Frame frame, const FrameInputs* inputs) {
    given_.clear();
    prepared_ = frame - 1;
    lap_start_ = frame;
    stale_from_.assign(stale_from_.size(), never);
    stale_ = false;
    for (Seat& seat : seats_) seat.last_said = seat.repeat.through = no_frame;
    if (inputs != nullptr) set(frame, *inputs);
    std::ranges::fill(bases_, no_frame);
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

PlayerInput& InputLog::amend_input(Frame frame, Player player) {
    Given& given = amend(frame, player);
    PlayerInput& input = given.inputs.players[player];
    if (given.said[player] == Said::nothing) {
        blank(input);
        given.said[player] = Said::no_value;
        seats_[player].last_said = std::max(seats_[player].last_said, frame);
        // A player's inputs mostly come in turn, a few at a time.
        if (const Given* soon = given_.find(frame + 2)) {
            prefetch_object(soon->inputs.players[player]);
            prefetch(soon->said.data());
        }
        if (const Given* later = given_.find(frame + 4)) prefetch_object(*later);
    }
    return input;
}

const PlayerInput& InputLog::input_of_basis(Frame basis, std::size_t player) const noexcept {
    if (basis == no_frame) return unsaid_;
    return basis > prepared_ + 1 - span_ ? used_[place_of(basis)].players[player] : seats_[player].old_basis;
}

/// A late input has every later frame of its player worked out again, and many come out as they were. So
/// nothing is copied until it is known to differ.
void InputLog::use(Cell cell, const PlayerInput& said, ViewLag view_lag, InputValue value,
                   Mismatch* mismatch) {
    const auto [frame, place, player] = cell;
    PlayerInput& used = used_[place].players[player];
    const bool same_value = used.value == *value.encoded;
    const bool same_flags = used.view_lag == view_lag && used.guessed == said.guessed &&
                            used.joined == said.joined && used.left == said.left &&
                            (!said.joined || used.join_data == said.join_data);
    if (same_value && same_flags) return;

    if (mismatch != nullptr) mismatch->input(frame, static_cast<Player>(player), used.value, *value.encoded);
    if (!same_value) {
        assign_small_value(type_->info, values_[place * players_ + player],
                           value.decoded != nullptr
                               ? value.decoded
                               : seats_[player].predictor.decoded(*value.encoded, coder_));
        used.value = *value.encoded;
    }
    if (same_flags) return;
    used.view_lag = view_lag;
    used.guessed = said.guessed;
    used.joined = said.joined;
    used.left = said.left;
    used.join_data = said.join_data;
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
    const bool known = given.said[player] == Said::value;
    const Cell cell{frame, place_of(frame), player};
    Frame basis = said.left ? no_frame : basis_after(frame - 1, player);
    const auto prediction = [&] {
        InputPredictor& predictor = seats_[player].predictor;
        predictor.start_from(input_of_basis(basis, player).value, coder_);
        return predictor.at(frame - basis, coder_);
    };
    if (known) {
        use(cell, said, said.view_lag, {&said.value}, mismatch);
        // The authority's guess was made from the last real input, and so will its next be.
        const bool guess = said.guessed && *prediction().encoded == said.value;
        if (!guess && (said.joined || !said.left)) basis = frame;
    } else {
        use(cell, said, input_of_basis(basis, player).view_lag, prediction(), mismatch);
    }
    basis_after(frame, player) = basis;
    predicted_[cell.place * players_ + player] = known || said.guessed ? 0 : 1;
}

TIMEWARP_FLATTEN void InputLog::predict(Frame first, Frame last, std::size_t player, Mismatch* mismatch) {
    const Frame basis = basis_after(first - 1, player);
    const PlayerInput& known = input_of_basis(basis, player);
    Seat& seat = seats_[player];
    seat.predictor.start_from(known.value, coder_);
    each_place(first, last, [bases = &bases_[player], stride = players_, basis](Frame, std::size_t place) {
        bases[place * stride] = basis;
    });

    // An input that comes is mostly like the one before, and then the frames that repeated that one still do.
    Repeat& repeat = seat.repeat;
    const auto last_held = [&] { return basis + std::min(seat.predictor.held_for(), last - basis); };
    const Frame repeated = first > seat.last_said && repeat.is_of(known) ? repeat.through : no_frame;
    const Frame first_in_doubt = std::max(first, std::min(repeated, last_held()) + 1);
    const bool starts_or_extends_repeat = first - 1 == seat.last_said || first - 1 == repeated;
    if (starts_or_extends_repeat) repeat.through = no_frame; // in case a copy throws

    const PlayerInput no_flags;
    each_place(first_in_doubt, last, [&](Frame frame, std::size_t place) {
        use({frame, place, player}, no_flags, known.view_lag, seat.predictor.at(frame - basis, coder_),
            mismatch);
    });

    if (!starts_or_extends_repeat) return;
    repeat.value = known.value;
    repeat.view_lag = known.view_lag;
    repeat.through = last_held();
}

void InputLog::resolve_commands(Frame frame, Mismatch* mismatch) {
    const Given* given = given_.find(frame);
    const auto commands = given != nullptr ? std::span(given->inputs.commands) : std::span<const Command>();
    std::vector<Command>& used = used_[place_of(frame)].commands;
    if (std::ranges::equal(used, commands)) return;
    if (mismatch != nullptr) mismatch->commands(frame);
    used.assign(commands.begin(), commands.end());
}

} // namespace timewarp::detail
