#include "rollback/input_log.hpp"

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
    for (PlayerInput& input : inputs.players) blank(input);
    inputs.commands.clear();
    known.assign(known.size(), false);
}

InputLog::InputLog(Simulation& simulation, Frame window, Frame horizon)
    : simulation_(&simulation), type_(&simulation.rules()->input),
      players_(static_cast<std::size_t>(simulation.rules()->options.max_players)),
      max_view_lag_(static_cast<ViewLag>(simulation.rules()->options.max_view_lag * view_lag_per_frame)),
      coder_(type_->info, "input"), neutral_(coder_.encode(coder_.default_value())),
      default_join_data_(simulation.join_coder().encode(simulation.join_coder().default_value())),
      given_(window + horizon + 2, blank_given()), span_(window + 2),
      used_(static_cast<std::size_t>(span_), blank_slot()), stale_from_(players_ + 1, never) {
    reset(0, nullptr);
}

InputLog::Given InputLog::blank_given() const {
    return {{std::vector<PlayerInput>(players_)}, std::vector<bool>(players_)};
}

InputLog::Slot InputLog::blank_slot() const {
    Slot slot{{{std::vector<PlayerInput>(players_)}, ValueArray(type_->info), std::vector<bool>(players_)},
              std::vector<Basis>(players_)};
    while (slot.used.values.size() < players_) slot.used.values.append_default();
    return slot;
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
    Given& given = amend(frame, player);
    PlayerInput& input = given.inputs.players[player];
    input.value.assign(value.empty() ? neutral_.bytes() : value);
    input.view_lag = std::min(lag, max_view_lag_);
    input.guessed = false;
    given.known[player] = true;
}

void InputLog::guess(Frame frame, Player player) {
    if (missing(frame, player)) amend(frame, player).inputs.players[player].guessed = true;
}

void InputLog::join(Frame frame, Player player, ByteView data) {
    PlayerInput& input = amend(frame, player).inputs.players[player];
    input.joined = true;
    input.join_data.assign(data);
    // Systems cannot tell the default from none, so neither must a comparison.
    if (input.join_data == default_join_data_) input.join_data.clear();
}

void InputLog::leave(Frame frame, Player player) {
    amend(frame, player).inputs.players[player].left = true;
}

Status InputLog::add_command(Frame frame, std::uint16_t type, ByteView value) {
    std::vector<Command>& commands = amend(frame, players_).inputs.commands;
    if (commands.size() == max_commands_per_frame) return Status::full;
    commands.push_back({type, Encoded(value)});
    return Status::ok;
}

void InputLog::set(Frame frame, Player player, const PlayerInput& input) {
    PlayerInput& held = amend(frame, player).inputs.players[player];
    blank(held);
    set_value(frame, player, input.value.bytes(), input.view_lag);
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
    return given == nullptr || !(given->known[player] || given->inputs.players[player].guessed);
}

void InputLog::revise(Mismatch& mismatch) {
    if (!stale_) return;
    for (std::size_t i = 0; i <= players_; ++i) {
        for (Frame frame = stale_from_[i]; frame <= prepared_; ++frame) {
            i < players_ ? resolve(frame, i, &mismatch) : resolve_commands(frame, &mismatch);
        }
        stale_from_[i] = never;
    }
    stale_ = false;
}

void InputLog::prepare(Frame frame) {
    for (std::size_t player = 0; player < players_; ++player) resolve(frame, player, nullptr);
    resolve_commands(frame, nullptr);
}

void InputLog::advance_to(Frame prepared, Frame oldest) noexcept {
    prepared_ = prepared;
    if (prepared + 1 == lap_start_ + span_) lap_start_ += span_;
    given_.erase(oldest - 1);
}

void InputLog::reset(Frame frame, const FrameInputs* inputs) {
    given_.clear();
    prepared_ = frame - 1;
    lap_start_ = frame;
    stale_from_.assign(stale_from_.size(), never);
    stale_ = false;
    if (inputs != nullptr) set(frame, *inputs);
    used_[place_of(frame - 1)].bases.assign(players_, {});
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

void InputLog::resolve(Frame frame, std::size_t player, Mismatch* mismatch) {
    const Given* given = given_.find(frame);
    const bool known = given != nullptr && given->known[player];
    given != nullptr ? void(resolved_ = given->inputs.players[player]) : blank(resolved_);

    Slot& slot = used_[place_of(frame)];
    Basis& basis = slot.bases[player];
    basis = used_[place_of(frame - 1)].bases[player];
    ++basis.age;
    if (resolved_.left) basis = {};
    if (!known) {
        resolved_.value.assign(predict(basis));
        resolved_.view_lag = basis.view_lag;
    } else if (resolved_.joined || !resolved_.left) {
        // The authority's guess was made from the last real input, and so will its next be.
        const bool foreseen =
            resolved_.guessed && std::ranges::equal(predict(basis), resolved_.value.bytes());
        if (!foreseen) {
            basis.value = resolved_.value;
            basis.view_lag = resolved_.view_lag;
            basis.age = 0;
        }
    }
    slot.used.predicted[player] = !known && !resolved_.guessed;

    PlayerInput& used = slot.used.inputs.players[player];
    if (used == resolved_) return;
    if (mismatch != nullptr) mismatch->input(frame, static_cast<Player>(player), used.value, resolved_.value);
    if (used.value != resolved_.value) {
        assign_value(type_->info, slot.used.values[player], coder_.decode(resolved_.value.bytes()));
    }
    used = resolved_;
}

void InputLog::resolve_commands(Frame frame, Mismatch* mismatch) {
    const Given* given = given_.find(frame);
    const auto commands = given != nullptr ? std::span(given->inputs.commands) : std::span<const Command>();
    std::vector<Command>& used = used_[place_of(frame)].used.inputs.commands;
    if (std::ranges::equal(used, commands)) return;
    if (mismatch != nullptr) mismatch->commands(frame);
    used.assign(commands.begin(), commands.end());
}

ByteView InputLog::predict(const Basis& basis) {
    if (basis.value.empty()) return neutral_.bytes();
    if (!type_->predict) return basis.value.bytes();
    void* value = coder_.decode(basis.value.bytes());
    type_->predict(value, basis.age);
    return coder_.encode(value);
}

} // namespace timewarp::detail
