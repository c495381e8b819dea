#include "record/orchard.hpp"

#include <algorithm>

namespace orchard {
namespace {

void work(tw::World& world, const tw::Step& step, tw::Player player) {
    if (step.joined(player) && !world.alive(picker(player))) {
        world.spawn_as(picker(player), Place{}, Basket{step.join_data<std::string>(player), {}});
    }
    if (!world.has<Place>(picker(player)) || !world.has<Basket>(picker(player))) return;

    const Pad& pad = step.input<Pad>(player);
    world.modify<Place>(picker(player)).x +=
        static_cast<float>(pad.x) * static_cast<float>(world.resource<Config>().value) / 64;
    if (!pad.pick || step.previous_input<Pad>(player).pick) return;

    std::vector<std::uint8_t>& apples = world.modify<Basket>(picker(player)).apples;
    if (apples.size() == 4) apples.clear();
    apples.push_back(world.random().below<std::uint8_t>(100));
    world.modify_resource<Effort>().value += ++step.local<Tally>().value;
    step.emit(picker(player), Thud{apples.back()});
}

void aim(tw::World& world, const tw::Step& step) {
    const auto seen = step.as_seen_by<Place>(0, picker(1));
    if (seen) world.modify<Place>(tree).x = seen->from.x;
}

void add_types(tw::Game& game, const Variant& variant) {
    game.input<Pad>();
    game.join_data<std::string>();
    game.component<Place>(variant.place_name, {.log_corrections = true});
    game.component<Basket>("Basket");
    game.resource<Weather>("Weather");
    game.resource<Effort>("Effort", {.tracking = tw::Tracking::unsent});
    game.config<Config>("Config");
    game.command<Gust>("Gust");
    game.effect<Thud>("Thud", {.replicated = true, .wait_for_confirmation = true});
    const auto copy = [](const Tally& from, Tally& to) { to = from; };
    game.local<Tally, Tally>(
        "Tally", [] { return Tally{}; },
        {.save = copy, .load = [copy](Tally& to, const Tally& from) { copy(from, to); }});
}

} // namespace

tw::Entity picker(tw::Player player) {
    return tw::Entity::from_id(static_cast<std::uint64_t>(player));
}

tw::Game make_game(const Variant& variant) {
    tw::Game game(variant.options);
    add_types(game, variant);
    game.setup([](tw::World& world) { world.spawn_as(tree, Place{3}); });
    game.system("work", [stumble_at = variant.stumble_at](tw::World& world, const tw::Step& step) {
        for (tw::Player player = 0; player < step.max_players(); ++player) work(world, step, player);
        step.each_command<Gust>([&](const Gust& gust) {
            if (world.has<Place>(tree)) world.modify<Place>(tree).x += static_cast<float>(gust.value);
        });
        if (step.frame() == stumble_at) world.modify<Place>(picker(0)).x += 1;
    });
    if (variant.options.max_view_lag > 0) game.system("aim", aim);
    const auto weather = [](tw::World& world, const tw::Step& step) {
        if (step.frame() % 30 == 0) ++world.modify_resource<Weather>().value;
    };
    game.system("weather", weather, {.authority_only = true});
    return game;
}

Pad pad_at(tw::Frame frame, tw::Player player) {
    tw::Random random(static_cast<std::uint64_t>((frame + player) / (3 + 4 * player) * 2 + player));
    const auto x = random.between<std::int8_t>(-100, 100);
    return {x, random.chance(0.5)};
}

std::uint64_t checksum_of(const tw::Timeline& timeline) {
    return timeline.checksum(timeline.frame(), tw::Coverage::everything()).value();
}

Checksums play(tw::Timeline& timeline, tw::Frame last) {
    Checksums checksums{{timeline.frame(), checksum_of(timeline)}};
    const auto lag = static_cast<tw::ViewLag>(tw::detail::rules_of(timeline)->options.max_view_lag *
                                              tw::view_lag_per_frame);
    for (tw::Frame frame = timeline.frame() + 1; frame <= last; ++frame) {
        for (tw::Player player = 0; player < 2; ++player) {
            if (frame == 1)
                REQUIRE_OK(timeline.join(frame, player, std::string(player == 0 ? "left" : "right")));
            REQUIRE_OK(timeline.set_input(frame, player, pad_at(frame, player), lag));
        }
        if (frame % 17 == 0) REQUIRE_OK(timeline.command(frame, Gust{2}));
        if (frame % 50 == 23) timeline.edit().spawn_as(tw::Entity::from_id(100), Place{1.5F});
        if (frame % 50 == 47) timeline.edit().despawn(tw::Entity::from_id(100));
        timeline.advance();
        REQUIRE_OK(timeline.confirm(frame));
        checksums[frame] = checksum_of(timeline);
    }
    return checksums;
}

Pair::Pair(const tw::Game& game)
    : server(game, {.config = tw::encode(Config{1})}),
      client(game, {.window = 12, .role = tw::Role::client, .config = tw::encode(Config{1})}) {}

void Pair::play_to(tw::Frame last) {
    for (tw::Frame frame = client.frame() + 1; frame <= last; ++frame) {
        const tw::Frame news = frame - delay;
        REQUIRE_OK(client.set_input(frame, 0, pad_at(frame, 0)));
        if (news > std::max<tw::Frame>(0, client.clock().oldest)) {
            play(server, news);
            REQUIRE_OK(client.set_frame_inputs(news, *server.inputs(news)));
        }
        const bool snapshot = news > client.clock().oldest && news % 4 == 0;
        if (snapshot) REQUIRE_OK(client.insert(server.snapshot(news).value()));
        client.advance();
        if (!snapshot) continue;

        for (tw::Frame f = std::max(client.confirmed_frame() + 1, client.clock().oldest); f <= news; ++f) {
            confirmed[f] = client.checksum(f, tw::Coverage::everything()).value();
        }
        REQUIRE_OK(client.confirm(news));
    }
}

Tape::Tape(const tw::Timeline& timeline, tw::RecorderOptions options)
    : recorder(
          [this](tw::ByteView more) {
              bytes.insert(bytes.end(), more.begin(), more.end());
              return true;
          },
          std::move(options)) {
    recorder.follow(timeline);
}

tw::Recording Tape::finish() {
    REQUIRE(recorder.finish());
    return *tw::Recording::parse(bytes);
}

Checksums played_back(const tw::Game& game, const tw::Recording& recording) {
    tw::Playback playback = *tw::Playback::start(game, recording);
    Checksums checksums;
    do {
        checksums[playback.timeline().frame()] = checksum_of(playback.timeline());
    } while (playback.step());
    CHECK(playback.verification());
    return checksums;
}

bool agrees(const Checksums& part, const Checksums& whole) {
    return !part.empty() && std::ranges::includes(whole, part);
}

} // namespace orchard
