#include "rollback/input_log.hpp"

#include <algorithm>

namespace timewarp::detail {
namespace {

constexpr Frame never = INT64_MAX;
constexpr Frame no_basis = INT64_MIN;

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
      coder_(type_->info, "input"), neutral_(coder_.encode(coder_.default_value())),
      default_join_data_(simulation.join_coder().encode(simulation.join_coder().default_value())),
      given_(window + horizon + 2, blank_given()), span_(window + 2),
      used_(static_cast<std::size_t>(span_), blank_used()), bases_(used_.size() * players_),
      seats_(players_, {InputPredictor(*type_), {}}), stale_from_(players_ + 1, never) {
    reset(0, nullptr);
}

InputLog::Given InputLog::blank_given() const {
    return {{std::vector<PlayerInput>(players_)}, std::vector<Said>(players_)};
}

UsedInputs InputLog::blank_used() const {
    UsedInputs used{
        {std::vector<PlayerInput>(players_)}, ValueArray(type_->info), std::vector<bool>(players_)};
    while (used.values.size() < players_) used.values.append_default();
    return used;
}

bool InputLog::valid_value(ByteView value) {
    return value.empty() || coder_.accepts(value);
}

bool InputLog::valid_join_data(ByteView data) {
    return data.empty() || simulation_->join_coder().accepts(data);
}

bool InputLog::valid(const Command& command) {
    const std::span<ValueCoder> coders = simulation_->command_coders();
    return command.type < coders.size() && coders[command.type].accepts(command.value.bytes());
}

bool InputLog::valid(const PlayerInput& input) {
    return valid_value(input.value.bytes()) && valid_join_data(input.join_data.bytes());
}

bool InputLog::valid(const FrameInputs& inputs) {
    const auto is_valid = [this](const auto& part) { return valid(part); };
    return inputs.players.size() == players_ && inputs.commands.size() <= max_commands_per_frame &&
           std::ranges::all_of(inputs.players, is_valid) && std::ranges::all_of(inputs.commands, is_valid);
}

void InputLog::set_value(Frame frame, Player player, ByteView value, ViewLag lag) {
    PlayerInput& input = amend_input(frame, player);
    input.value.assign(value.empty() ? neutral_.bytes() : value);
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
    for (std::size_t player = 0; player < players_; ++player) resolve(frame, frame, player, nullptr);
    resolve_commands(frame, nullptr);
}

void InputLog::advance_to(Frame prepared, Frame oldest) noexcept {
    prepared_ = prepared;
    if (prepared + 1 == lap_start_ + span_) lap_start_ += span_;
    given_.erase(oldest - 1);

    // The next frame takes this one's place. If the one after it has a basis of its own, nothing needs it.
    const Frame dropped = prepared + 1 - span_;
    for (std::size_t player = 0; player < players_; ++player) {
        if (basis_after(dropped + 1, player) == dropped)
            seats_[player].old_basis = used(prepared + 1).inputs.players[player];
    }
}

void InputLog::reset(Frame frame, const FrameInputs* inputs) {
    given_.clear();
    prepared_ = frame - 1;
    lap_start_ = frame;
    stale_from_.assign(stale_from_.size(), never);
    stale_ = false;
    if (inputs != nullptr) set(frame, *inputs);
    std::ranges::fill(bases_, no_basis);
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
    }
    return input;
}

const PlayerInput& InputLog::input_of_basis(Frame basis, std::size_t player) const noexcept {
    if (basis == no_basis) return unsaid_;
    return basis > prepared_ + 1 - span_ ? used(basis).inputs.players[player] : seats_[player].old_basis;
}

void InputLog::resolve(Frame first, Frame last, std::size_t player, Mismatch* mismatch) {
    Frame basis = basis_after(first - 1, player);
    const PlayerInput* basis_input = &input_of_basis(basis, player);
    InputPredictor& predictor = seats_[player].predictor;
    bool started = false;
    const auto predict = [&](Frame frame) {
        if (!std::exchange(started, true)) predictor.start_from(basis_input->value.bytes(), coder_);
        return predictor.at(basis != no_basis ? frame - basis : 0, coder_);
    };
    const auto rebase = [&](Frame frame, const PlayerInput& input) {
        basis = frame;
        basis_input = &input;
        started = false;
    };

    for (Frame frame = first; frame <= last; ++frame) {
        const Given* given = given_.find(frame);
        const Said extent = given != nullptr ? given->said[player] : Said::nothing;
        const bool known = extent == Said::value;
        const PlayerInput& said = extent != Said::nothing ? given->inputs.players[player] : unsaid_;
        if (said.left) rebase(no_basis, unsaid_);
        if (known) {
            use(frame, player, said, {said.value.bytes()}, said.view_lag, mismatch);
            // The authority's guess was made from the last real input, and so will its next be.
            const bool guess = said.guessed && same_input(predict(frame).bytes, said.value.bytes());
            if (!guess && (said.joined || !said.left)) rebase(frame, said);
        } else {
            use(frame, player, said, predict(frame), basis_input->view_lag, mismatch);
        }
        used_[place_of(frame)].predicted[player] = !known && !said.guessed;
        basis_after(frame, player) = basis;
    }
}

/// A late input has every later frame of its player worked out again, and many come out as they were. So
/// nothing is copied until it is known to differ.
inline void InputLog::use(Frame frame, std::size_t player, const PlayerInput& said, const InputValue& value,
                          ViewLag view_lag, Mismatch* mismatch) {
    UsedInputs& inputs = used_[place_of(frame)];
    PlayerInput& used = inputs.inputs.players[player];
    const bool same_value = same_input(used.value.bytes(), value.bytes);
    const bool same_flags = used.view_lag == view_lag && used.guessed == said.guessed &&
                            used.joined == said.joined && used.left == said.left &&
                            (!said.joined || used.join_data == said.join_data);
    if (same_value && same_flags) return;

    if (mismatch != nullptr)
        mismatch->input(frame, static_cast<Player>(player), used.value.bytes(), value.bytes);
    if (!same_value) {
        assign_value(type_->info, inputs.values[player],
                     value.decoded != nullptr ? value.decoded : coder_.decode(value.bytes));
        used.value.assign(value.bytes);
    }
    if (same_flags) return;
    used.view_lag = view_lag;
    used.guessed = said.guessed;
    used.joined = said.joined;
    used.left = said.left;
    used.join_data.assign(said.join_data.bytes());
}

void InputLog::resolve_commands(Frame frame, Mismatch* mismatch) {
    const Given* given = given_.find(frame);
    const auto commands = given != nullptr ? std::span(given->inputs.commands) : std::span<const Command>();
    std::vector<Command>& used = used_[place_of(frame)].inputs.commands;
    if (std::ranges::equal(used, commands)) return;
    if (mismatch != nullptr) mismatch->commands(frame);
    used.assign(commands.begin(), commands.end());
}

} // namespace timewarp::detail
