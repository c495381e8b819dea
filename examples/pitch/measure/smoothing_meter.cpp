#include "pitch/measure/smoothing_meter.hpp"

#include "pitch/measure/position_smoothing.hpp"
#include "pitch/rules/components.hpp"

#include <timewarp/present/presenter.hpp>
#include <timewarp/rollback/timeline.hpp>

#include <algorithm>
#include <cmath>
#include <deque>

namespace pitch {
namespace {

constexpr tw::Duration draw_interval = tw::Duration(std::chrono::seconds(1)) / 144;

constexpr double smallest_jump = 1e-6;
constexpr double bucket_ratio = 1.01;

/// From the timeline's own history, which owes nothing to the presenter that is being measured.
std::optional<Vec2> position_at(const tw::Timeline& timeline, double time, tw::Entity entity) {
    const auto frame = static_cast<tw::Frame>(std::ceil(time));
    const std::optional<Body> from = timeline.history<Body>().at(frame - 1, entity);
    const std::optional<Body> to = timeline.history<Body>().at(frame, entity);
    if (!from || !to) return std::nullopt;
    return to->position +
           (from->position - to->position) * static_cast<float>(static_cast<double>(frame) - time);
}

class SmoothingMeter {
public:
    explicit SmoothingMeter(SmoothingReport& report);

    void update(const tw::Client& client, const tw::Timeline& server, tw::Time now);

private:
    struct Sighting {
        tw::Entity entity;
        double time; ///< In frames.
        Vec2 on;
        Vec2 off;
    };

    void draw(const tw::Client& client);
    void judge(const tw::Timeline& server);

    SmoothingReport* report_;
    tw::Presenter presenter_;
    tw::Smoothed<Vec2> on_;
    tw::Smoothed<Vec2> off_;
    tw::Time next_draw_{};
    std::vector<Sighting> last_draw_;
    std::deque<Sighting> unjudged_; ///< The server has yet to get to them.
};

SmoothingMeter::SmoothingMeter(SmoothingReport& report)
    : report_(&report), on_(presenter_.smooth(&Body::position, position_smoothing)),
      off_(presenter_.smooth(&Body::position, no_smoothing)) {}

void SmoothingMeter::update(const tw::Client& client, const tw::Timeline& server, tw::Time now) {
    judge(server);
    if (now < next_draw_) return;
    next_draw_ = now - now.time_since_epoch() % draw_interval + draw_interval;
    presenter_.update(client, now);
    if (client.state() == tw::ClientState::playing) draw(client);
}

void SmoothingMeter::draw(const tw::Client& client) {
    const tw::Timeline& timeline = client.timeline();
    const std::vector<Sighting> before = std::exchange(last_draw_, {});
    timeline.world().each<Footballer>([&](tw::Entity entity, const Footballer& footballer) {
        if (std::ranges::count(client.players(), footballer.player) > 0) return;
        const Sighting seen{entity, presenter_.predicted_time(), on_.at(entity).value(),
                            off_.at(entity).value()};
        last_draw_.push_back(seen);
        unjudged_.push_back(seen);

        const auto last = std::ranges::find(before, entity, &Sighting::entity);
        if (last == before.end()) return;
        const std::optional<Vec2> from = position_at(timeline, last->time, entity);
        const std::optional<Vec2> to = position_at(timeline, seen.time, entity);
        if (!from || !to) return;
        report_->on.add_jump(length(seen.on - last->on - (*to - *from)));
        report_->off.add_jump(length(seen.off - last->off - (*to - *from)));
    });
}

void SmoothingMeter::judge(const tw::Timeline& server) {
    for (; !unjudged_.empty() && unjudged_.front().time <= static_cast<double>(server.frame());
         unjudged_.pop_front()) {
        const Sighting& seen = unjudged_.front();
        if (const std::optional<Vec2> truth = position_at(server, seen.time, seen.entity)) {
            report_->on.add_error(length(seen.on - *truth));
            report_->off.add_error(length(seen.off - *truth));
        }
    }
}

} // namespace

void DrawingQuality::add_jump(double jump) {
    const auto bucket = static_cast<std::size_t>(
        std::lround(std::log(std::max(1.0, jump / smallest_jump)) / std::log(bucket_ratio)));
    if (bucket >= jumps_by_size_.size()) jumps_by_size_.resize(bucket + 1);
    ++jumps_by_size_[bucket];
    ++jumps_;
}

void DrawingQuality::add_error(double error) {
    error_sum_ += error;
    ++errors_;
}

double DrawingQuality::jump_p99() const {
    std::uint64_t larger = 0;
    for (std::size_t bucket = jumps_by_size_.size(); bucket-- > 1;) {
        larger += jumps_by_size_[bucket];
        if (100 * larger > jumps_) return smallest_jump * std::pow(bucket_ratio, static_cast<double>(bucket));
    }
    return 0;
}

std::function<void(tw::Client&, tw::Time)> measure_smoothing(const tw::Server& server,
                                                             SmoothingReport& report) {
    return [&server, meter = std::make_shared<SmoothingMeter>(report)](
               const tw::Client& client, tw::Time now) { meter->update(client, server.timeline(), now); };
}

} // namespace pitch
