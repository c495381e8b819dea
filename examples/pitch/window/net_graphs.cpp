#include "pitch/window/net_graphs.hpp"

#include "pitch/rules/components.hpp"

#include <algorithm>
#include <utility>

namespace pitch {
namespace {

constexpr std::size_t causes_kept = 4;
constexpr int samples_between_causes = 7;

void push(NetGraphs::Series& series, float value) {
    std::shift_left(series.begin(), series.end(), 1);
    series.back() = value;
}

/// The counts start again with a new connection.
float kilobytes_per_second(const tw::Traffic& now, const tw::Traffic& before, tw::Duration length) {
    const std::uint64_t bytes = now.bytes - std::min(before.bytes, now.bytes);
    return static_cast<float>(bytes) / std::chrono::duration<float, std::milli>(length).count();
}

} // namespace

void NetGraphs::update(const tw::Client& client, tw::Time now) {
    const tw::ClientStats stats = client.stats();
    if (std::exchange(rollbacks_, stats.rollbacks) != stats.rollbacks) note_rollback(client.timeline());
    if (now - sample_began_ >= sample_period)
        close_sample(stats.link, now - std::exchange(sample_began_, now));
}

void NetGraphs::note_rollback(const tw::Timeline& timeline) {
    const tw::Rollback* rollback = timeline.last_rollback();
    if (rollback == nullptr) return;
    deepest_ = std::max(deepest_, static_cast<float>(rollback->replayed_frames));
    causes_.push_front(rollback->cause);
    if (causes_.size() > causes_kept) causes_.pop_back();
    for (const tw::TimewarpCorrection<Body>& correction : timeline.corrections<Body>()) {
        largest_error_ =
            std::max(largest_error_, length(correction.after.position - correction.before.position));
    }
}

void NetGraphs::close_sample(const tw::LinkStats& link, tw::Duration length) {
    push(depth_frames_, std::exchange(deepest_, 0.0F));
    push(error_metres_, std::exchange(largest_error_, 0.0F));
    push(kilobytes_down_, kilobytes_per_second(link.received, link_.received, length));
    push(kilobytes_up_, kilobytes_per_second(link.sent, link_.sent, length));
    link_ = link;

    if (++samples_ % samples_between_causes != 0) return;
    cause_lines_.clear();
    for (const tw::RollbackCause& cause : causes_) cause_lines_.push_back(to_string(cause));
}

} // namespace pitch
