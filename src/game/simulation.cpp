#include "game/simulation.hpp"

#include "world/edits.hpp"

#include <timewarp/world/detail/ids.hpp>

namespace timewarp::detail {

bool valid_config(const Rules& rules, ByteView bytes) {
    if (bytes.empty()) return true;
    if (!rules.config) return false;
    const StateType& type = rules.schema->at(*rules.config);
    return ValueCoder(type.info, type.name).accepts(bytes);
}

PlayerInput idle_input(const Rules& rules) {
    ValueCoder coder(rules.input.info, "input");
    PlayerInput idle{.value = EncodedInput(coder.encode(coder.default_value()))};
    const TypeInfo& type = rules.input.info;
    constexpr std::size_t usual_elements_bytes = 48;
    idle.value.reserve(idle.value.bytes().size() +
                       (type.trivially_copyable ? type.codec->spare_bytes() : usual_elements_bytes));
    return idle;
}

std::vector<ValueCoder> value_coders(const NamedTypes& types) {
    std::vector<ValueCoder> coders;
    coders.reserve(types.all().size());
    for (const NamedType& type : types.all()) coders.emplace_back(type.info, type.name);
    return coders;
}

Simulation::Simulation(std::shared_ptr<const Rules> rules, bool authority, std::uint64_t seed,
                       ByteView config)
    : rules_(std::move(rules)), authority_(authority), calls_(rules_->systems.begin(), rules_->systems.end()),
      world_(rules_->schema), locals_(rules_->locals, world_), state_coders_(value_coders(*rules_->schema)),
      command_coders_(value_coders(rules_->commands)), effect_coders_(value_coders(rules_->effects)),
      join_coder_(rules_->join_data, "join data") {
    if (!valid_config(*rules_, config)) {
        fail("TimelineOptions::config is not a configuration of this game. Call game.config<T>(name), and "
             "pass ",
             "encode(value) of that T, with finite numbers.");
    }
    if (has_interposer(*rules_)) interposer_ = static_cast<Interposer*>(locals_.find(type_key<Interposer>));
    Store& store = store_of(world_);
    world_.random() = Random(seed);
    if (!config.empty()) {
        const TypeId type = store.schema().at(*rules_->config).id;
        world_.set(resource_row, *rules_->config, state_coders_[type].decode(config));
    }
    // The defaults of resources enter the world here, and must be rounded like all else.
    for (Column& column : store.columns()) {
        if (column.type().resource()) std::ignore = column.write_all();
    }
    store.round(nullptr);
    for (const auto& setup : rules_->setups) {
        const Store::Borrow borrow(store);
        setup(world_);
    }
    settle(false);
    store.forget_journals();
    store.shrink();
}

inline void Simulation::run_system(const SystemCall& call, const WatchStep& step,
                                   const AfterSystem* after_system) {
    Store& store = store_of(world_);
    {
        const Store::Borrow borrow(store);
        call_system(call, world_, step);
    }
    store.merge();
    if (after_system != nullptr && call.system->write) (*after_system)(call.system->name);
}

/// With no interposer, only systems write to the world, so one borrow serves them all.
inline void Simulation::run_systems(const FrameContext& context, const AfterSystem* after_system) {
    const WatchStep step(context);
    const Store::Borrow borrow(store_of(world_));
    for (const SystemCall& call : calls_) {
        if (!call.always && !runs(*call.system, context.replaying)) continue;
        call_system(call, world_, step);
        borrow.renew();
        if (after_system != nullptr && call.system->write) (*after_system)(call.system->name);
    }
}

void Simulation::run_interposed(const FrameContext& context, const AfterSystem* after_system) {
    const WatchStep step(context);
    std::size_t place = 0;
    for (const SystemCall& call : calls_) {
        const System& system = *call.system;
        const bool authority_only = system.options.authority_only;
        if (runs(system, context.replaying)) {
            if (authority_only) interposer_->before_authority(world_);
            run_system(call, step, after_system);
            if (authority_only) interposer_->after_authority(place, world_);
        }
        if (!system.write || authority_only) continue;
        interposer_->on_place(++place, world_, locals_.changed());
        if (locals_.changed() != nullptr) locals_.tell();
    }
}

void Simulation::run_frame(const FrameContext& context, const AfterSystem* after_system) {
    Store& store = store_of(world_);
    if (interposer_ != nullptr) interposer_->on_frame(context.frame, world_);
    if (locals_.changed() != nullptr) {
        locals_.note_open_changes();
        locals_.tell();
    }
    if (interposer_ != nullptr) {
        run_interposed(context, after_system);
    } else {
        run_systems(context, after_system);
    }
    store.merge();
    store.round(locals_.changed());
    if (!locals_.empty()) {
        locals_.tell();
        locals_.save();
    }
}

void Simulation::settle(bool saved_state_changed) {
    Store& store = store_of(world_);
    store.merge();
    store.round(nullptr);
    if (locals_.empty()) return;
    locals_.note_open_changes();
    locals_.tell();
    saved_state_changed ? locals_.load() : locals_.save();
}

bool Simulation::runs(const System& system, bool replaying) const {
    if (system.options.authority_only && !authority_) return false;
    if (system.runs == (replaying ? Runs::fresh_only : Runs::replays_only)) return false;
    return !system.options.when || system.options.when(world_);
}

} // namespace timewarp::detail
