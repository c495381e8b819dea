#include "session/client_core.hpp"

#include "session/set_up.hpp"

#include <cmath>

namespace timewarp {
namespace {

using detail::require_option;

void check(const InputDelay& delay, int tick_rate) {
    require_option(
        delay.least >= 0 && delay.least <= delay.most && delay.most <= tick_rate &&
            delay.predicted_frames >= 0,
        "an InputDelay must have 0 <= least <= most <= a second's frames, and no negative predicted_frames");
}

ClientOptions checked(ClientOptions options, const Game& game) {
    require_option(options.player_count >= 0 && options.player_count <= detail::max_local_players,
                   "ClientOptions::player_count must be from 0 to 8");
    require_option(options.join_data.bytes().size() <= detail::max_join_data_bytes,
                   "ClientOptions::join_data must be at most 512 bytes");
    require_option(options.send_rate >= 2, "ClientOptions::send_rate must be at least 2");
    require_option(options.window >= 0 && options.window <= 65'536,
                   "ClientOptions::window must be from 0 to 65,536");
    require_option(options.max_catch_up > Duration{} && options.interrupted_after > Duration{},
                   "ClientOptions::max_catch_up and interrupted_after must be positive");
    const LeadOptions& lead = options.lead;
    require_option(lead.per_percent_late > Duration{} && lead.snap_beyond > Duration{} &&
                       lead.margin >= Duration{},
                   "LeadOptions::per_percent_late and snap_beyond must be positive, and margin not negative");
    require_option(lead.max_steering > 0 && lead.max_steering <= 0.5,
                   "LeadOptions::max_steering must be above 0 and at most 0.5");
    check(options.input_delay, game.options().tick_rate);
    return options;
}

void add(ClientStats& stats, const TimelineStats& timeline) noexcept {
    stats.frames += timeline.frames;
    stats.rollbacks += timeline.rollbacks;
    stats.resimulated_frames += timeline.resimulated_frames;
}

void add(ClientStats& stats, const detail::ClientMatch& match) noexcept {
    stats.snapshots += match.snapshots_heard();
    stats.repairs += match.repairs();
    stats.replication = match.replication();
}

} // namespace

Client::Impl::Setting::Setting(Game source)
    : game(std::move(source)), rules(detail::rules_of(game)),
      traits(detail::traits_of(*rules, Tracking::replicated)), mailbox(*rules) {}

Client::Impl::Impl(const Game& game, Host& host, ClientOptions options)
    : host_(&host), options_(checked(std::move(options), game)), setting_(std::make_unique<Setting>(game)) {
    detail::log_float_warnings(options_.log);
    reconnect(host);
}

void Client::Impl::reconnect(Host& host) {
    const auto busy = detail::enter(busy_, "Client::reconnect()");
    require_option(
        !host.is_server(),
        "a Client was given the server end of a host. Make the host with make_secure_client or its kin");
    detail::require_room(host);
    drop_match();
    connection_.reset();
    host_ = &host;
    state_ = ClientState::connecting;
    adaptable_ = static_cast<bool>(options_.game_for);
    last_sent_.reset();
}

void Client::Impl::close() {
    const auto busy = detail::enter(busy_, "Client::close()");
    end(EndReason::left, "left the match");
}

void Client::Impl::set_input_delay(const InputDelay& delay) {
    check(delay, setting_->rules->options.tick_rate);
    options_.input_delay = delay;
    if (match_) match_->set_input_delay(delay);
}

void Client::Impl::update(Time now) {
    const auto busy = detail::enter(busy_, "Client::update()");
    const auto custody = custody_.keep(now, [this] { return timeline_.get(); });
    now_ = now;
    events_.publish_after([this] { messages_.publish_after([this] { receive_play_and_send(); }); });
}

void Client::Impl::receive_play_and_send() {
    final_frames_ = {};
    if (state_ != ClientState::ended) {
        host_->update(now_);
        for (const HostEvent& event : host_->events()) take_host_event(event);
    }
    if (state_ == ClientState::loading && match_->ready()) start_match();
    if (playing()) {
        play();
    } else if (timeline_) {
        timeline_->reconcile(); // so that the last update's corrections are not shown again
    }
    if (state_ != ClientState::ended && connection_) {
        watch_silence();
        send();
    }
}

void Client::Impl::watch_silence() {
    const detail::Liveness::Change change = connection_->liveness.update(now_);
    if (change == detail::Liveness::Change::none) return;
    const bool resumed = change == detail::Liveness::Change::resumed;
    report({resumed ? ClientEvent::Kind::resumed : ClientEvent::Kind::interrupted});
}

void Client::Impl::start_match() {
    std::unique_ptr<Timeline> timeline = match_->start(now_, connection_->link.acks.path());
    if (!timeline) {
        drop_match();
        return end(EndReason::limit_broken, "the server sent inputs that are not the game's");
    }
    if (players_ != match_->players() || sampled_rules_ != setting_->rules) {
        players_ = match_->players();
        samplers_.clear();
        sampled_rules_ = setting_->rules;
        while (samplers_.size() < players_.size()) samplers_.emplace_back(*sampled_rules_);
    }
    view_time_.reset();
    if (timeline_) add(stats_, timeline_->stats());
    timeline_.swap(timeline);
    state_ = players_.empty() ? ClientState::playing : ClientState::synchronising;

    if (options_.on_match) options_.on_match(*timeline_);
    report({ClientEvent::Kind::match_started});
    if (players_.empty()) report({ClientEvent::Kind::synchronised});
}

void Client::Impl::play() {
    detail::InputClock& clock = match_->clock();
    detail::Prediction& prediction = match_->prediction();
    if (const Frame snapped = clock.update(now_); snapped != 0) {
        ++stats_.clock_snaps;
        report({ClientEvent::Kind::clock_snapped, snapped});
    }
    take_in_news();
    if (!playing()) return;

    prediction.run_to(clock.simulation_due());
    while (const std::optional<Frame> frame = clock.tick()) {
        tick(*frame);
        prediction.run_to(clock.simulation_due());
    }
    prediction.confirm(now_, connection_->link.bulk.progress() > 0);
    final_frames_ = prediction.final_frames();
    stats_.final_frames += final_frames_.size();
    report_lean_news();
}

void Client::Impl::report_lean_news() {
    if (std::optional<Desync> desync = match_->take_desync()) {
        if (options_.log.wants(LogLevel::warning))
            options_.log.write(LogLevel::warning, {to_string(*desync)});
        events_.add({.kind = ClientEvent::Kind::desync, .desync = std::move(desync)});
    }
    if (const std::optional<Replication> moved = match_->take_move())
        report({moved == Replication::lean ? ClientEvent::Kind::steadied : ClientEvent::Kind::drifting});
}

void Client::Impl::take_in_news() {
    const detail::Prediction::News news = match_->prediction().take_in(match_->clock().simulation_soon_due());
    if (news.malformed) return end(EndReason::limit_broken, "the server sent inputs that are not the game's");
    if (news.jumped) {
        ++stats_.resyncs;
        report({ClientEvent::Kind::resynchronised, *news.jumped});
    }
    if (news.own_input_used) {
        state_ = ClientState::playing;
        report({ClientEvent::Kind::synchronised});
    }
    stats_.late_inputs += news.own_inputs_guessed;
}

void Client::Impl::tick(Frame frame) {
    const detail::Rules& rules = *setting_->rules;
    if (options_.on_tick) options_.on_tick(frame);
    const std::span<PlayerInput> inputs = match_->inputs().add(frame);
    for (std::size_t column = 0; column < inputs.size(); ++column) {
        samplers_[column].take(inputs[column].value);
        inputs[column].view_lag = detail::view_lag_for(rules, frame, view_time_);
    }
    send_due_ = send_due_ || frame % detail::ticks_per(options_.send_rate, rules.options.tick_rate) == 0;
}

void Client::Impl::send() {
    detail::Link& link = connection_->link;
    connection_->update(now_, [](detail::Sequence) {});
    if (match_ && match_->ask_for_repair(link)) send_due_ = true;
    // Ticks set the pace while there are any. Otherwise acknowledgements must still go out.
    const int rate =
        playing() ? std::min(options_.send_rate, setting_->rules->options.tick_rate) : options_.send_rate;
    const Duration longest_wait = Duration(std::chrono::seconds(playing() ? 2 : 1)) / rate;
    if (std::exchange(send_due_, false) || !last_sent_ || now_ - *last_sent_ >= longest_wait) {
        last_sent_ = now_;
        connection_->send([&](detail::BitWriter& out) { write_packet(out); });
    }
    connection_->update_traffic();
}

void Client::Impl::write_packet(detail::BitWriter& out) {
    detail::Link& link = connection_->link;
    const bool greeting = state_ == ClientState::connecting;
    detail::put_version(out, greeting);
    const detail::Sequence sequence = link.acks.write_header(out, now_);
    if (greeting) {
        detail::Hello{detail::fingerprint(setting_->traits), options_.content_hash, options_.player_count,
                      options_.join_data, adaptable_}
            .write(out);
    } else if (playing() && match_->inputs().newest() >= 0) {
        out.put_bool(true);
        match_->write_heading(out);
        match_->inputs().write(out, connection_->packet_bits() - 1);
    } else {
        out.put_bool(false);
    }
    link.prompt.write(out, connection_->packet_bits() - out.bit_count(), sequence);
}

void Client::Impl::drop_match() {
    if (match_) add(stats_, *match_);
    final_frames_ = {};
    match_.reset();
}

void Client::Impl::end(EndReason reason, std::string text) {
    if (std::exchange(state_, ClientState::ended) == ClientState::ended) return;
    host_->close();
    report({ClientEvent::Kind::ended, 0, reason, std::move(text)});
}

void Client::Impl::report(ClientEvent event) {
    if (options_.log.wants(LogLevel::info)) options_.log.write(LogLevel::info, {to_string(event)});
    events_.add(std::move(event));
}

bool Client::Impl::playing() const noexcept {
    return state_ == ClientState::synchronising || state_ == ClientState::playing;
}

ClientStats Client::Impl::stats() const {
    ClientStats stats = stats_;
    if (connection_) stats.link = connection_->stats();
    if (timeline_) add(stats, timeline_->stats());
    if (match_) add(stats, *match_);
    if (playing()) {
        const detail::InputClock& clock = match_->clock();
        stats.lead_frames = clock.lead(connection_->link.acks.path());
        stats.clock_speed = clock.speed();
        stats.input_delay = std::llround(clock.delay());
    }
    return stats;
}

} // namespace timewarp
