#include "c/handles.hpp"

#include <algorithm>

namespace timewarp::detail::c {
namespace {

constexpr std::size_t max_struct_bytes = 65'536;

static_assert(TW_BOOL == int(FieldKind::boolean) && TW_INT32 == int(FieldKind::int32) &&
              TW_DOUBLE == int(FieldKind::float64));

tw_game& changeable(tw_game* game) {
    if (required(game, "game")->in_use) {
        fail("the game has a server or a client already. Describe all of it before making one.");
    }
    return *game;
}

void check_flags(std::uint32_t flags, std::uint32_t known) {
    if ((flags & ~known) != 0) fail("`flags` has a bit that this call does not know. Pass 0 for none.");
}

Field to_field(const tw_field& field) {
    Field result{field.name != nullptr ? field.name : "", field.offset};
    if (field.kind > TW_DOUBLE) {
        fail("the field \"", result.name, "\" has no known kind. Give it one from TW_BOOL to TW_DOUBLE.");
    }
    result.kind = static_cast<FieldKind>(field.kind);
    if (field.step != 0) result.grid = Grid{field.min, field.max, field.step};
    return result;
}

Layout to_layout(const tw_layout* layout) {
    if (required(layout, "layout")->size > max_struct_bytes || layout->field_count > layout->size) {
        fail("a layout has at most ", std::to_string(max_struct_bytes),
             " bytes, and no more fields than bytes. Check its size and field_count.");
    }
    std::vector<Field> fields;
    fields.reserve(layout->field_count);
    for (std::size_t i = 0; i < layout->field_count; ++i) {
        fields.push_back(to_field(required(layout->fields, "fields")[i]));
    }
    return {layout->size, std::move(fields)};
}

tw_type add_type(tw_game& game, const char* name, const tw_layout* layout, std::uint32_t flags,
                 bool resource) {
    check_flags(flags, TW_LOG_CORRECTIONS | TW_UNSENT);
    Types& types = *game.types;
    const TypeKey named = TypeKey::named(types.names.emplace_back(required(name, "name")));
    const TypeKey key = resource ? named.as_resource() : named;
    game.game.component(name, key, to_layout(layout),
                        {.log_corrections = (flags & TW_LOG_CORRECTIONS) != 0,
                         .tracking = (flags & TW_UNSENT) != 0 ? Tracking::unsent : Tracking::replicated});
    types.entries.push_back({key, std::vector<std::byte>(std::max<std::size_t>(layout->size, 1))});
    return static_cast<tw_type>(types.entries.size());
}

template <class Callback> void lend(World& world, const Types& types, const Callback& callback) {
    tw_world lent{&world, &world, &types};
    callback(&lent);
    if (lent.failure) std::rethrow_exception(lent.failure);
}

} // namespace
} // namespace timewarp::detail::c

using namespace timewarp;
using namespace timewarp::detail::c;

tw_game* tw_game_create(const tw_game_options* options) {
    return guarded([&] {
        GameOptions chosen;
        if (options != nullptr && options->tick_rate != 0) chosen.tick_rate = options->tick_rate;
        if (options != nullptr && options->max_players != 0) chosen.max_players = options->max_players;
        return new tw_game{Game(chosen), std::make_shared<Types>()};
    });
}

void tw_game_destroy(tw_game* game) {
    delete game;
}

bool tw_game_input(tw_game* game, const tw_layout* layout) {
    return guarded([&] {
        if (changeable(game).types->has_input) {
            detail::fail("tw_game_input is called twice. Put all input in one struct.");
        }
        game->game.input(input_key, to_layout(layout));
        game->types->has_input = true;
        return true;
    });
}

tw_type tw_game_component(tw_game* game, const char* name, const tw_layout* layout, uint32_t flags) {
    return guarded([&] { return add_type(changeable(game), name, layout, flags, false); });
}

tw_type tw_game_resource(tw_game* game, const char* name, const tw_layout* layout, uint32_t flags) {
    return guarded([&] { return add_type(changeable(game), name, layout, flags, true); });
}

bool tw_game_setup(tw_game* game, tw_setup_function build, void* user) {
    return guarded([&] {
        const std::shared_ptr<const Types> types = changeable(game).types;
        game->game.setup([types, user, call = required(build, "build")](World& world) {
            lend(world, *types, [&](tw_world* lent) { call(lent, user); });
        });
        return true;
    });
}

bool tw_game_system(tw_game* game, const char* name, tw_system_function run, void* user, uint32_t flags) {
    return guarded([&] {
        check_flags(flags, TW_AUTHORITY_ONLY);
        const std::shared_ptr<const Types> types = changeable(game).types;
        const auto system = [types, user, call = required(run, "run")](World& world, const Step& step) {
            lend(world, *types, [&](tw_world* lent) {
                const tw_step lent_step{&step, lent};
                call(lent, &lent_step, user);
            });
        };
        game->game.system(required(name, "name"), system, {.authority_only = flags == TW_AUTHORITY_ONLY});
        return true;
    });
}
