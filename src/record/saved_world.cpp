#include "base/files.hpp"
#include "record/frame_coding.hpp"
#include "record/header.hpp"
#include "record/write_file.hpp"
#include "world/edits.hpp"

#include <timewarp/record/saved_world.hpp>
#include <timewarp/rollback/timeline.hpp>

#include <algorithm>

namespace timewarp {
namespace {

using detail::BitWriter;
using detail::RecordKind;

/// Reads the records after the header, and returns why they will not do, or nothing.
std::string read_world(detail::RecordReader records, detail::FrameDecoder& world) {
    bool has_state = false;
    while (const std::optional<detail::Record> record = records.next()) {
        detail::BitReader in(record->payload);
        bool sound = record->kind >= RecordKind::first_note;
        if (!record->known_or_skippable()) return unknown_kind(*record);
        if (record->kind == RecordKind::end && has_state) return "";
        if (record->kind == RecordKind::keyframe) sound = has_state = world.read_keyframe(record->payload);
        if (record->kind == RecordKind::pending_edits) sound = world.read_edits(in);
        if (!sound) return "it is malformed";
    }
    return records.damaged() ? "it is damaged" : "it is cut short";
}

bool all_well_formed(std::span<const Edit> edits, const detail::Schema& schema) {
    std::vector<detail::ValueCoder> coders = value_coders(schema);
    return std::ranges::all_of(edits, [&](const Edit& edit) { return well_formed(edit, schema, coders); });
}

} // namespace

Bytes save_world(const Timeline& timeline) {
    Bytes file = file_start(detail::FileKind::saved_world, detail::header_of(timeline));
    detail::RecordMaker records;
    const auto add = [&](RecordKind kind, detail::FunctionRef<void(BitWriter&)> fill) {
        const ByteView record = records.make(kind, fill);
        if (record.empty()) {
            detail::fail("the world is too large to save: it must be under 256 MiB, with at most 16 MiB in a "
                         "value and 1,048,576 pending edits. Make it smaller, or advance first.");
        }
        detail::append(file, record);
    };

    const Frame frame = timeline.frame();
    const FrameInputs idle = detail::idle_inputs(detail::rules_of(timeline)->options.max_players);
    const FrameInputs* inputs = timeline.inputs(frame);
    Snapshot state = timeline.blank_snapshot();
    std::ignore = timeline.snapshot_into(state, frame, Coverage::everything());
    add(RecordKind::keyframe,
        [&](BitWriter& out) { put_keyframe(out, true, inputs != nullptr ? *inputs : idle, state); });
    add(RecordKind::pending_edits, [&](BitWriter& out) { put_edits(out, timeline.edits(frame + 1)); });
    add(RecordKind::end, [](BitWriter&) {});
    return file;
}

Result<Frame> load_world(Timeline& timeline, ByteView bytes) {
    const detail::Rules& rules = *detail::rules_of(timeline);
    const Result<detail::OpenedFile> file = detail::open_file(bytes, detail::FileKind::saved_world);
    if (!file) return Failure{file.error()};

    detail::FrameDecoder world(timeline.blank_snapshot(), rules.options.max_players);
    std::string refusal = objection(file->header, rules);
    if (refusal.empty()) refusal = read_world(file->records, world);
    if (!refusal.empty()) return Failure{refusal};
    if (!all_well_formed(world.edits, *rules.schema) ||
        timeline.reset(world.state, world.inputs) != Status::ok) {
        return Failure{"it is malformed"};
    }
    for (const Edit& edit : world.edits) std::ignore = timeline.edit().apply(edit);
    return timeline.frame();
}

Result<std::size_t> save_world_file(const Timeline& timeline, const std::string& path) {
    return detail::write_whole_file(path, save_world(timeline));
}

Result<Frame> load_world_file(Timeline& timeline, const std::string& path, std::size_t max_bytes) {
    return detail::load_file<Frame>("saved world", path, max_bytes, [&](std::string_view contents) {
        return load_world(timeline, std::as_bytes(std::span(contents)));
    });
}

} // namespace timewarp
