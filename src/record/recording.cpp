#include "base/files.hpp"
#include "record/frame_coding.hpp"
#include "record/notes.hpp"
#include "record/recording_data.hpp"
#include "record/write_file.hpp"

namespace timewarp {
namespace {

using detail::RecordKind;
using Ending = RecordingInfo::Ending;

constexpr std::size_t max_desyncs = 64;

bool index_keyframe(detail::RecordingData& data, ByteView payload, std::size_t offset) {
    std::vector<Segment>& segments = data.info.segments;
    const std::optional<detail::KeyframeHead> head = detail::keyframe_head(payload);
    if (!head) return false;
    if (head->jump || segments.empty()) segments.push_back({head->frame, head->frame});
    if (head->frame != segments.back().last) return false;
    data.keyframes.push_back({segments.size() - 1, head->frame, offset});
    return true;
}

/// False if the record cannot stand where it does.
bool index_record(detail::RecordingData& data, const detail::Record& record, std::size_t offset) {
    RecordingInfo& info = data.info;
    switch (record.kind) {
    case RecordKind::keyframe: return index_keyframe(data, record.payload, offset);
    case RecordKind::frame:
        if (info.segments.empty() || !detail::frame_in_range(info.segments.back().last + 1)) return false;
        ++info.segments.back().last;
        return true;
    case RecordKind::desync:
        if (info.desyncs.size() == max_desyncs) return true;
        if (auto desync = detail::read_desync(record.payload)) info.desyncs.push_back(std::move(*desync));
        return true;
    default: return record.kind >= RecordKind::first_note;
    }
}

Result<Ending> index_records(detail::RecordingData& data, detail::RecordReader records) {
    while (true) {
        data.sound_bytes = records.offset();
        const std::optional<detail::Record> record = records.next();
        if (!record) return records.damaged() ? Ending::damaged : Ending::cut_short;
        if (record->kind == RecordKind::end) return Ending::finished;
        if (!record->known_or_skippable()) return Failure{detail::unknown_kind(*record)};
        if (!index_record(data, *record, data.sound_bytes)) return Ending::damaged;
    }
}

} // namespace

Frame RecordingInfo::frames() const noexcept {
    Frame total = 0;
    for (const Segment& segment : segments) total += segment.last - segment.first;
    return total;
}

Result<Recording> Recording::parse(Bytes bytes) {
    auto data = std::make_shared<detail::RecordingData>();
    data->bytes = std::move(bytes);
    Result<detail::OpenedFile> file = detail::open_file(data->bytes, detail::FileKind::recording);
    if (!file) return Failure{file.error()};

    data->header = std::move(file->header);
    const detail::Header& header = data->header;
    data->info = {file->format, header.title, header.game, header.role, header.seed, header.config};
    const Result<Ending> ending = index_records(*data, file->records);
    if (!ending) return Failure{ending.error()};
    if (data->info.segments.empty()) {
        return Failure{*ending == Ending::damaged ? "its first state is damaged"
                                                  : "it ends before its first state"};
    }
    data->info.ending = *ending;
    return Recording(std::move(data));
}

Result<Recording> Recording::load(const std::string& path, std::size_t max_bytes) {
    return detail::load_file<Recording>("recording", path, max_bytes, [](std::string_view contents) {
        const ByteView bytes = std::as_bytes(std::span(contents));
        return parse(Bytes(bytes.begin(), bytes.end()));
    });
}

const RecordingInfo& Recording::info() const noexcept {
    return data_->info;
}

ByteView Recording::bytes() const noexcept {
    return data_->bytes;
}

Result<std::size_t> Recording::save(const std::string& path) const {
    return detail::write_whole_file(path, bytes());
}

const detail::RecordingData& detail::data_of(const Recording& recording) noexcept {
    return *recording.data_;
}

std::string detail::objection(const Recording& recording, const Rules& rules) {
    const std::string reason = objection(data_of(recording).header, rules);
    return reason.empty() ? "" : "the recording is refused, since " + reason;
}

} // namespace timewarp
