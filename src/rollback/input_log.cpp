#include "rollback/input_log.hpp"

#include <algorithm>
#include <cstring>

namespace timewarp::detail {
namespace {

constexpr Frame never = INT64_MAX;

/// The rows of InputLog::predicting_.
enum PredictingRow : std::uint8_t { basis_row, working_row, prediction_row, predicting_rows };

/// Inputs are a few bytes, which are compared before memcmp would have been called.
bool same_input(ByteView a, ByteView b) noexcept {
    if (a.size() != b.size()) return false;
    for (std::size_t i = 0; i < a.size(); ++i) {
        if (a[i] != b[i]) return false;
    }
    return true;
}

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
      used_(static_cast<std::size_t>(span_), blank_slot()), stale_from_(players_ + 1, never),
      predicting_(type_->info) {
    while (predicting_.size() < predicting_rows) predicting_.append_default();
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

/// A late input has every later frame of its player worked out again, and most come out as they were. So
/// nothing is copied until it is known to differ.
void InputLog::resolve(Frame frame, std::size_t player, Mismatch* mismatch) {
    const Given* given = given_.find(frame);
    const bool known = given != nullptr && given->known[player];
    const PlayerInput& said = given != nullptr ? given->inputs.players[player] : unsaid_;

    Slot& slot = used_[place_of(frame)];
    Basis& basis = slot.bases[player];
    const Basis& before = used_[place_of(frame - 1)].bases[player];
    ByteView last = said.left ? ByteView() : before.value.bytes();
    basis.view_lag = said.left ? ViewLag{0} : before.view_lag;
    basis.age = said.left ? 0 : before.age + 1;

    const ByteView value = known ? said.value.bytes() : predict(last, basis.age);
    const ViewLag view_lag = known ? said.view_lag : basis.view_lag;
    // The authority's guess was made from the last real input, and so will its next be.
    if (known && (said.joined || !said.left) &&
        !(said.guessed && same_input(predict(last, basis.age), value))) {
        last = value;
        basis.view_lag = view_lag;
        basis.age = 0;
    }
    if (!same_input(basis.value.bytes(), last)) basis.value.assign(last);

    slot.used.predicted[player] = !known && !said.guessed;
    PlayerInput& used = slot.used.inputs.players[player];
    const bool same_value = same_input(used.value.bytes(), value);
    if (same_value && used.view_lag == view_lag && used.guessed == said.guessed &&
        used.joined == said.joined && used.left == said.left &&
        same_input(used.join_data.bytes(), said.join_data.bytes())) {
        return;
    }
    resolved_.assign(value);
    if (mismatch != nullptr) mismatch->input(frame, static_cast<Player>(player), used.value, resolved_);
    if (!same_value) {
        assign_value(type_->info, slot.used.values[player], coder_.decode(resolved_.bytes()));
        used.value.assign(resolved_.bytes());
    }
    used.view_lag = view_lag;
    used.guessed = said.guessed;
    used.joined = said.joined;
    used.left = said.left;
    used.join_data.assign(said.join_data.bytes());
}

void InputLog::resolve_commands(Frame frame, Mismatch* mismatch) {
    const Given* given = given_.find(frame);
    const auto commands = given != nullptr ? std::span(given->inputs.commands) : std::span<const Command>();
    std::vector<Command>& used = used_[place_of(frame)].used.inputs.commands;
    if (std::ranges::equal(used, commands)) return;
    if (mismatch != nullptr) mismatch->commands(frame);
    used.assign(commands.begin(), commands.end());
}

ByteView InputLog::predict(ByteView last, Frame age) {
    if (last.empty()) return neutral_.bytes();
    if (!type_->predict) return last;

    // One run of predictions has one basis, and gives the same value for frames on end.
    const TypeInfo& type = type_->info;
    if (!same_input(basis_encoding_.bytes(), last)) {
        assign_value(type, predicting_[basis_row], coder_.decode(last));
        basis_encoding_.assign(last);
    }
    void* value = predicting_[working_row];
    assign_value(type, value, predicting_[basis_row]);
    type_->predict(value, age);
    if (!type.trivially_copyable || prediction_.empty() ||
        std::memcmp(value, predicting_[prediction_row], type.size) != 0) {
        prediction_.assign(coder_.encode(value));
        assign_value(type, predicting_[prediction_row], value);
    }
    return prediction_.bytes();
}

} // namespace timewarp::detail
