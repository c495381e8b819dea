// Recordings and saved worlds. An item is one record, which is given its length and checksum here.

#include "fuzz/game.hpp"
#include "record/container.hpp"

#include <timewarp/codec/encode.hpp>
#include <timewarp/record/playback.hpp>
#include <timewarp/record/recorder.hpp>
#include <timewarp/record/report.hpp>
#include <timewarp/record/saved_world.hpp>

namespace fuzz::files {
namespace {

using namespace tw::detail;

/// Bits of the scenario.
enum Flag : std::uint8_t {
    saved_world = 1,
    lag_compensation = 2,
    as_it_is = 4, ///< The one item is the whole file.
};

const tw::Game& game_for(int scenario) {
    static const tw::Game plain = make_game({.players = 2, .finite = false});
    static const tw::Game lagging = make_game({.players = 2, .max_view_lag = 2, .finite = false});
    return (scenario & lag_compensation) != 0 ? lagging : plain;
}

tw::Bytes file_of(const Script& script) {
    if ((script.scenario & as_it_is) != 0) return copy_of(script.bytes(0));
    tw::Bytes file;
    append_prefix(file, (script.scenario & saved_world) != 0 ? FileKind::saved_world : FileKind::recording);
    RecordMaker records;
    for (const Item& item : script.items) {
        append(file, records.make(RecordKind{item.tag}, [&](BitWriter& out) { out.put_bytes(item.bytes); }));
    }
    return file;
}

bool play(const tw::Game& game, tw::Bytes file) {
    const tw::Result<tw::Recording> recording = tw::Recording::parse(std::move(file));
    if (!recording) return false;
    const tw::RecordingInfo& info = recording->info();
    for (const tw::Desync& desync : info.desyncs) std::ignore = to_string(desync);
    // The report takes longer than all the rest, and reads only the notes.
    if (!info.desyncs.empty()) std::ignore = tw::html_report(game, *recording);

    tw::Result<tw::Playback> playback = tw::Playback::start(game, *recording);
    if (!playback) return false;
    while (playback->step()) {
    }
    const bool passed = static_cast<bool>(playback->verification());
    std::ignore = playback->seek(info.segments.front().last, 0);
    require(to_string(playback->verification()).find("timewarp:") == std::string::npos,
            "no recording makes the library misuse itself");
    return passed;
}

bool load(const tw::Game& game, tw::ByteView file) {
    tw::Timeline timeline(game, {.window = 4, .horizon = 4});
    const auto checksum = [&] { return timeline.checksum(timeline.frame(), tw::Coverage::everything()); };
    const std::optional<std::uint64_t> before = checksum();
    if (!tw::load_world(timeline, file)) {
        require(checksum() == before, "a world that is refused changes nothing");
        return false;
    }
    require(static_cast<bool>(tw::load_world(timeline, tw::save_world(timeline))), "it can be saved again");
    const tw::Frame loaded = timeline.frame();
    timeline.advance();
    std::ignore = timeline.request_rollback(loaded);
    timeline.advance();
    return true;
}

bool run(const Script& script) {
    const tw::Game& game = game_for(script.scenario);
    return (script.scenario & saved_world) != 0 ? load(game, file_of(script)) : play(game, file_of(script));
}

void add_seeds(std::vector<Script>& all, int scenario, const tw::Bytes& file) {
    Script script{static_cast<std::uint8_t>(scenario)};
    RecordReader records(file);
    while (const std::optional<Record> record = records.next()) {
        script.items.push_back({static_cast<std::uint8_t>(record->kind), copy_of(record->payload)});
    }
    all.push_back(script);
    if (scenario <= saved_world) all.push_back({static_cast<std::uint8_t>(scenario | as_it_is), {{0, file}}});
}

/// One player's inputs come late, and a fact overrules one frame.
void run_frame(tw::Timeline& timeline) {
    const tw::Frame frame = timeline.frame() + 1;
    if (frame <= 2) std::ignore = timeline.join(frame, static_cast<tw::Player>(frame - 1), Label{"name"});
    if (frame == 12) std::ignore = timeline.leave(frame, 1);
    if (frame == 6) std::ignore = timeline.insert_at(frame - 1, tw::Entity::from_id(0), Body{.x = 7});
    std::ignore = timeline.set_input(frame, 0, pad_for(0, frame), 300);
    std::ignore = timeline.set_input(frame - 1, 1, pad_for(1, frame));
    meddle(timeline);
    timeline.advance();
    std::ignore = timeline.confirm(frame - 2);
}

void record_match(std::vector<Script>& all, int scenario, tw::Role role) {
    tw::Bytes file;
    tw::Recorder recorder([&](tw::ByteView bytes) { return append(file, bytes), true; },
                          {.title = "seed",
                           .keyframe_interval = 6 * tick,
                           .prediction_error = [](const tw::Timeline&) { return 0.5; }});
    tw::Timeline timeline(game_for(scenario), {.role = role, .config = tw::encode(Config{1})});
    recorder.follow(timeline);
    while (timeline.frame() < 14) {
        run_frame(timeline);
        recorder.note_traffic(100 * timeline.stats().frames, 200 * timeline.stats().frames);
    }
    if (role == tw::Role::client) {
        tw::Desync desync{.frame = 9};
        tw::detail::add_mismatch(desync, {9, 1, 2});
        desync.compare(*timeline.snapshot(13), *timeline.snapshot(14));
        recorder.note_desync(desync);
    }
    timeline.reset(*timeline.snapshot(8, tw::Coverage::everything()));
    run_frame(timeline);
    recorder.finish();
    add_seeds(all, scenario, file);
    timeline.edit().spawn(Label{"pending"});
    add_seeds(all, scenario | saved_world, tw::save_world(timeline));
}

std::vector<Script> seeds() {
    std::vector<Script> all;
    record_match(all, 0, tw::Role::authority);
    record_match(all, 0, tw::Role::client);
    record_match(all, lag_compensation, tw::Role::authority);
    return all;
}

} // namespace
} // namespace fuzz::files

const fuzz::Target fuzz::files_target{"files", files::seeds, files::run};
