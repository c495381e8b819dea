#include "game/simulation.hpp"
#include "world/builtins.hpp"

#include <algorithm>

namespace timewarp {

const void* Step::join_data(Player player, const TypeKey& type) const {
    detail::require_join_data(*context_->simulation->rules(), type);
    detail::ValueCoder& coder = context_->simulation->join_coder();
    const ByteView data =
        joined(player) ? context_->used.rest->players[player].join_data.bytes() : ByteView();
    return data.empty() ? coder.default_value() : coder.decode(data);
}

void Step::visit_commands(const TypeKey& type, detail::FunctionRef<void(const void*)> visit) const {
    const std::uint16_t index = context_->simulation->rules()->commands.index_of(type);
    for (const Command& command : context_->used.rest->commands) {
        if (command.type != index) continue;
        visit(context_->simulation->command_coders()[index].decode(command.value.bytes()));
    }
}

void Step::emit(std::uint64_t key, const TypeKey& type, const void* effect) const {
    const std::uint16_t index = context_->simulation->rules()->effects.index_of(type);
    context_->outbox->add({index, key}, context_->simulation->effect_coders()[index].encode(effect));
}

void* Step::local(const TypeKey& type) const {
    return context_->simulation->locals().find(type);
}

Seen<const void*> Step::as_seen_by(Player player, Entity entity, const TypeKey& type) const {
    const detail::Rules& rules = *context_->simulation->rules();
    if (rules.options.max_view_lag == 0) {
        detail::fail("step.as_seen_by needs the states before the frame. Set GameOptions::max_view_lag.");
    }
    const detail::TypeId id = rules.schema->at(type).id;
    const Frame time =
        std::clamp(frame() * view_lag_per_frame - of(player).marks.view_lag,
                   context_->past->earliest() * view_lag_per_frame, (frame() - 1) * view_lag_per_frame);
    const Frame before = time / view_lag_per_frame;
    const Frame beyond = time % view_lag_per_frame;

    const void* from = context_->past->find(before, entity, id);
    const void* to = beyond != 0 ? context_->past->find(before + 1, entity, id) : nullptr;
    if (to == nullptr) return {from, from, 0};
    // As it is drawn, an entity is never between a birth or a jump and where that took it.
    const auto teleports = [&](Frame at) {
        const void* held =
            context_->past->find(at, entity, rules.schema->at(type_key<detail::TeleportCount>).id);
        return held != nullptr ? static_cast<const detail::TeleportCount*>(held)->count : std::uint8_t{0};
    };
    if (from == nullptr || teleports(before) != teleports(before + 1)) return {to, to, 0};
    return {from, to, static_cast<float>(beyond) / view_lag_per_frame};
}

void Step::fail_player(Player player) const {
    detail::fail("there is no player ", std::to_string(player), ". Players count from 0, and ",
                 "GameOptions::max_players is ", std::to_string(max_players()), ".");
}

} // namespace timewarp
