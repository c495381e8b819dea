#include "pitch/cli/record_file.hpp"

#include "pitch/cli/errors.hpp"
#include "pitch/run/virtual_match.hpp"

#include <algorithm>

namespace pitch {
namespace {

// [prediction-error]
/// In metres.
double longest_correction(const tw::Timeline& timeline) {
    float longest = 0;
    for (const tw::TimewarpCorrection<Body>& correction : timeline.corrections<Body>()) {
        longest = std::max(longest, length(correction.after.position - correction.before.position));
    }
    return longest;
}
// [/prediction-error]

} // namespace

RecordFile::RecordFile(const CommonArguments& arguments) {
    if (arguments.record.empty()) return;
    recorder_ = value_or_throw<UsageError>(tw::Recorder::create(
        arguments.record,
        {.title = "pitch", .prediction_error = longest_correction, .log = arguments.settings().log}));
}

void RecordFile::follow(const tw::Timeline& timeline) {
    if (recorder_) recorder_->follow(timeline);
}

void RecordFile::follow(VirtualClient& client) {
    if (!recorder_) return;
    client.options.after_update = [this, also = std::move(client.options.after_update)](tw::Client& session,
                                                                                        tw::Time now) {
        note(session);
        if (also) also(session, now);
    };
}

void RecordFile::note(const tw::Timeline& timeline, const tw::Traffic& sent, const tw::Traffic& received) {
    follow(timeline);
    if (recorder_) recorder_->note_traffic(sent.bytes, received.bytes);
}

void RecordFile::note(const tw::Client& client) {
    if (!recorder_ || !client.has_timeline()) return;
    const tw::LinkStats link = client.stats().link;
    note(client.timeline(), link.sent, link.received);
    for (const tw::ClientEvent& event : client.events()) {
        if (event.desync) note(*event.desync);
    }
}

void RecordFile::note(const tw::Desync& desync) {
    if (recorder_) recorder_->note_desync(desync);
}

void RecordFile::close() {
    if (recorder_ && !recorder_->finish()) throw RunError(recorder_->error());
}

} // namespace pitch
