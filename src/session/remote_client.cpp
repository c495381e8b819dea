#include "session/remote_client.hpp"

#include "sync/input_sender.hpp"

#include <algorithm>

namespace timewarp::detail {
namespace {

using namespace std::chrono_literals;

constexpr Duration time_to_greet = 10s;
constexpr Duration time_to_part = 3s;
/// Between snapshots for a client that has fallen silent, so that they do not pile up before a blocked link.
constexpr Duration silent_interval = 100ms;

/// Messages may take a third of a snapshot's allowance, within these bounds.
constexpr std::int64_t least_message_share = 32;
constexpr std::int64_t most_message_share = 256;
/// A packet of messages alone must hold more than the longest header.
constexpr std::int64_t least_message_bytes = 64;
/// A further part is not worth its headers unless the budget leaves it this much.
constexpr std::int64_t least_part_bytes = 200;
/// What the state's own fields, or the checksum, take of a part, at most.
constexpr std::size_t state_field_bits = 64;
constexpr std::int64_t most_awaited_bytes = 1000;

constexpr float least_weight = 0.01F;
constexpr float most_weight = 100;

} // namespace

RemoteClient::RemoteClient(Host& host, const HostEvent& connected, const ServerOptions& options, Time now)
    : id_(connected.client), options_(&options), user_data_(connected.bytes.begin(), connected.bytes.end()),
      connection_(host, id_, now, options.interrupted_after,
                  {.bytes_per_second = options.bulk_bytes_per_second}),
      budget_(options.bytes_per_second, Duration(1s) / options.snapshot_rate),
      deadline_(now + time_to_greet) {}

RemoteClient::Feed::Feed(ServerMatch& source) : match(&source) {
    if (source.lean()) arbiter.emplace(source.timeline.clock().tick_rate);
}

RemoteClientStats RemoteClient::stats() const {
    RemoteClientStats stats = stats_;
    stats.link = connection_.stats();
    stats.synchronised = feed_->synchronised;
    stats.spare_inputs = feed_->stamper.spare_after(feed_->match->frame()).value_or(0);
    stats.replication = feed_->lean() ? Replication::lean : Replication::state;
    return stats;
}

void RemoteClient::offer_terms(const GameOptions& game) {
    if (std::exchange(terms_offered_, true)) return;
    static_cast<void>( // the lane is empty
        connection_.link.send(Lane::prompt, Note::terms, [&](BitWriter& out) { write_terms(out, game); }));
}

void RemoteClient::admit(std::vector<Player> players, ServerMatch& match) {
    players_ = std::move(players);
    stage_ = Stage::admitted;
    on_new_match(match);
}

void RemoteClient::on_new_match(ServerMatch& match) {
    feed_.reset();
    if (stage_ != Stage::admitted) return;
    ++match_number_;
    feed_.emplace(match);
    const Welcome welcome{match.timeline.options().seed, match.timeline.options().config, players_};
    // A client with megabytes outstanding and no room for this can follow no match.
    if (send_of_match(Note::welcome, [&](BitWriter& out) { welcome.write(out); }) != Status::ok)
        connection_.disconnect();
}

void RemoteClient::write_match(BitWriter& out) const {
    out.put_varint(match_number_);
    out.put_bool(feed_->match->lean());
}

Status RemoteClient::send_of_match(Note note, Link::Body body) {
    return connection_.link.send(Lane::bulk, note, [&](BitWriter& out) {
        write_match(out);
        body(out);
    });
}

void RemoteClient::part(const Farewell& farewell, Time now) {
    // After the game's own messages, if it may have sent any. Without room, the client learns only of the
    // end.
    const Lane lane = stage_ == Stage::admitted ? Lane::prompt : Lane::bulk;
    static_cast<void>(
        connection_.link.send(lane, Note::farewell, [&](BitWriter& out) { farewell.write(out); }));
    stage_ = Stage::parting;
    deadline_ = now + time_to_part;
}

RemoteClient::Received RemoteClient::receive(ByteView packet, Time now, const InputCheck& check) {
    Received received;
    BitReader in(packet, Floats::finite);
    const std::optional<std::uint16_t> version = get_version(in);
    if (version && version != protocol_version && stage_ != Stage::admitted) {
        connection_.send([](BitWriter& out) { put_version(out, true); });
        return {.other_version = version};
    }

    received.reading = connection_.receive(in, now, [&] {
        if (stage_ == Stage::parting) return Reading::sound; // only its acknowledgements still matter
        received.last_part =
            version ? "a hello that breaks a limit" : "inputs that break a limit, or are not the game's";
        if (version) received.hello = Hello::read(in);
        const Reading inputs = !version && in.get_bool() ? read_inputs(in, check) : Reading::sound;
        if (inputs != Reading::sound || !in.ok()) return in.ok() ? inputs : Reading::malformed;
        received.last_part = "pieces of messages that are malformed, or too far ahead";
        return connection_.link.prompt.read(in) && in.at_end() ? Reading::sound : Reading::malformed;
    });
    if (received.reading != Reading::sound || stage_ != Stage::greeting) received.hello.reset();
    return received;
}

Reading RemoteClient::read_inputs(BitReader& in, const InputCheck& check) {
    const Frame number = get_count(in, match_number_);
    if (!in.ok()) return Reading::malformed;
    if (number < match_number_) return Reading::stale;

    ServerMatch& match = *feed_->match;
    if (feed_->arbiter && in.get_bool()) feed_->arbiter->on_drifting(match.frame());
    const Frame last =
        read_input_run(in, match.inputs, players_.size(), match.frame(), match.timeline.clock().tick_rate,
                       [&](Frame frame, std::size_t column, const PlayerInput& input) {
                           if (stage_ == Stage::admitted)
                               match.queues[players_[column]].offer(frame, input, check);
                       });
    if (!in.ok()) return Reading::malformed;
    feed_->stamper.on_inputs(last);
    if (players_.empty()) feed_->synchronised = true;
    return Reading::sound;
}

bool RemoteClient::read_hashes(BitReader& in) {
    const Frame number = get_count(in, match_number_);
    if (!in.ok() || !feed_->arbiter) return false;
    return number < match_number_ || feed_->arbiter->read_request(in, feed_->match->frame());
}

bool RemoteClient::on_input(Frame frame, InputOrigin origin, const PlayerInput& input,
                            InputStats& totals) noexcept {
    if (origin != InputOrigin::as_sent || input.joined || input.left) feed_->as_sent_since = frame + 1;
    const bool first = origin != InputOrigin::missing && !std::exchange(feed_->synchronised, true);
    if (!feed_->synchronised) return false;
    for (InputStats* counts : {&stats_.inputs, &totals}) {
        ++counts->simulated;
        counts->late += input.guessed ? 1 : 0;
        counts->rejected += origin == InputOrigin::rejected ? 1 : 0;
    }
    return first;
}

void RemoteClient::on_frame(Frame frame) noexcept {
    if (feed_) feed_->stamper.on_frame(frame);
}

void RemoteClient::send(Time now, bool snapshot) {
    if (stage_ == Stage::parting) feed_.reset();
    learn_from_acks(now);
    budget_.update(now, connection_.link.acks.path());
    if (snapshot && feed_) send_snapshot(now);
    if (feed_ && feed_->arbiter) send_repair();
    const bool snapshot_sent = snapshot && last_snapshot_ == now;
    // Messages get what a snapshot has left, and never run up a debt that the next would have to pay.
    if (snapshot_sent || !feed_) send_messages(now);
    while (connection_.link.bulk.wants_to_write()) send_notes(now, Lane::bulk, connection_.packet_bits());
    connection_.update_traffic();

    const bool farewell_arrived = stage_ == Stage::parting && connection_.link.prompt.queued_bytes() == 0 &&
                                  (match_number_ >= 0 || connection_.link.bulk.queued_bytes() == 0);
    if (farewell_arrived || (stage_ != Stage::admitted && now >= deadline_)) connection_.disconnect();
}

std::optional<Replication> RemoteClient::take_move() noexcept {
    if (!feed_ || !feed_->arbiter || feed_->reported_stint == feed_->arbiter->stint()) return std::nullopt;
    return is_lean_stint(++feed_->reported_stint) ? Replication::lean : Replication::state;
}

void RemoteClient::learn_from_acks(Time now) {
    connection_.update(now, [&](Sequence sequence) {
        if (!feed_) return;
        feed_->stamper.on_ack(sequence);
        feed_->frames.on_ack(sequence);
        if (feed_->replicator) feed_->replicator->on_ack(sequence);
    });
    if (feed_ && feed_->replicator) feed_->replicator->on_bulk_progress(connection_.link.bulk_delivered());
}

float RemoteClient::weight_of(Entity entity) const {
    const World& world = feed_->match->timeline.world();
    if (options_->relevant && !options_->relevant(world, entity, id_, players_)) return 0;
    const float weight = options_->priority ? options_->priority(world, entity, id_, players_) : 1;
    return weight > least_weight ? std::min(weight, most_weight) : least_weight;
}

/// On a tight budget, fewer and fuller packets spend less of it on headers and repeated inputs.
bool RemoteClient::can_afford_snapshot(Time now) const noexcept {
    if (connection_.liveness.interrupted() && now - last_snapshot_ < silent_interval) return false;
    const auto worthwhile = std::min(2 * static_cast<std::int64_t>(bytes_before_state_), most_awaited_bytes);
    const bool tight = feed_->replicator && feed_->replicator->left_out_changes();
    return budget_.allowance() > (tight ? worthwhile : 0);
}

/// Edits are repeated until they are acknowledged, unless they fit no packet and so go once, reliably.
void RemoteClient::weigh_edits() {
    const FrameLog& log = feed_->match->frames;
    const Frame last_sent = std::exchange(feed_->last_sent, log.newest());
    if (last_sent < 0) return;
    const std::size_t unacknowledged = log.edit_bytes_after(feed_->frames.delivered());
    feed_->edits_due = unacknowledged > 0;
    const std::size_t bytes =
        std::max(log.edit_bytes_after(last_sent), std::min(unacknowledged, connection_.packet_bits() / 8));
    const Link& link = connection_.link;
    if (feed_->arbiter->weigh_edits({bytes, budget_.rate(), link.bulk_queued(), link.bulk_delivered()},
                                    log.newest())) {
        options_->log.write(LogLevel::warning,
                            {"edits and authority-only systems change more than the budget of client ",
                             std::to_string(id_), " can carry, so it gets state replication."});
    }
}

void RemoteClient::send_snapshot(Time now) {
    std::optional<Replicator>& replicator = feed_->replicator;
    if (feed_->arbiter) {
        if (can_afford_snapshot(now)) weigh_edits();
        feed_->arbiter->update(feed_->match->frame());
    }
    if (feed_->lean()) {
        replicator.reset();
    } else {
        if (!replicator) replicator.emplace(feed_->match->world);
        replicator->plan([&](Entity entity) { return weight_of(entity); });
    }
    if (can_afford_snapshot(now)) {
        bool another = true;
        for (std::size_t part = 0; another; ++part) {
            budget_.spend(connection_.send([&](BitWriter& out) { another = write_part(out, now, part); }));
        }
        last_snapshot_ = now;
        ++stats_.snapshots;
        stats_.partial_snapshots += replicator && replicator->left_out_changes() ? 1 : 0;
    }
    if (replicator && replicator->wants_bulk()) send_bulk_entities();
}

void RemoteClient::send_bulk_entities() {
    const Status status = send_of_match(Note::entities, [&](BitWriter& out) {
        if (feed_->arbiter) out.put_varint(feed_->arbiter->stint());
        feed_->replicator->write_bulk(out);
    });
    if (status == Status::ok) feed_->replicator->on_bulk_queued(connection_.link.bulk_queued());
}

/// State replication copes with what no repair can hold: a number that is not finite, or too much.
void RemoteClient::send_repair() {
    Arbiter& arbiter = *feed_->arbiter;
    RepairRequest* request = arbiter.due(connection_.link.bulk_delivered());
    if (request == nullptr) return;
    const Status status = send_of_match(Note::repair, [&](BitWriter& out) {
        if (!write_repair(out, *request, feed_->match->world)) out.refuse();
    });
    if (status != Status::ok) return arbiter.fall_back(feed_->match->frame());
    arbiter.on_repair_queued(connection_.link.bulk_queued());
    stats_.repairs += request->frame ? 1 : 0;
}

bool RemoteClient::write_part(BitWriter& out, Time now, std::size_t part) {
    Link& link = connection_.link;
    put_version(out, false);
    const Sequence sequence = link.acks.write_header(out, now);
    link.prompt.write(out, 8 * std::clamp(allowed_bytes() / 3, least_message_share, most_message_share),
                      sequence);
    out.put_bool(true);
    write_match(out);
    feed_->stamper.write(out, sequence, feed_->match->frame(), part, feed_->match->dropped());
    if (feed_->arbiter) out.put_varint(feed_->arbiter->stint());
    if (feed_->arbiter && !feed_->lean()) out.put_bool(feed_->edits_due);
    if (part == 0) {
        write_frames(out, sequence);
        bytes_before_state_ = out.bit_count() / 8 + connection_.overhead_bytes();
    }

    if (feed_->lean()) {
        out.put(feed_->match->checksum(), checksum_bits);
        return false;
    }
    const std::int64_t allowed = allowed_bytes();
    const auto full = static_cast<std::int64_t>(connection_.packet_bits() / 8);
    return feed_->replicator->write_part(
        out, sequence,
        {.budget_bits = 8 * static_cast<std::size_t>(std::max<std::int64_t>(0, allowed)),
         .packet_bits = connection_.packet_bits(),
         .another = allowed - full >= least_part_bytes});
}

void RemoteClient::write_frames(BitWriter& out, Sequence sequence) {
    ServerMatch& match = *feed_->match;
    feed_->frames.write(
        out, connection_.packet_bits() - state_field_bits, sequence, match.frames,
        {players_, feed_->as_sent_since, options_->share_inputs, feed_->lean()},
        [&](Frame frame, Player player) { return match.queues[player].waiting(frame); },
        [&](Link::Body body) { return send_of_match(Note::frames, body) == Status::ok; });
}

void RemoteClient::send_messages(Time now) {
    while (connection_.link.prompt.wants_to_write() && allowed_bytes() >= least_message_bytes) {
        const auto bits = std::min(8 * static_cast<std::size_t>(allowed_bytes()), connection_.packet_bits());
        budget_.spend(send_notes(now, Lane::prompt, bits));
    }
}

std::size_t RemoteClient::send_notes(Time now, Lane lane, std::size_t packet_bits) {
    Link& link = connection_.link;
    return connection_.send([&](BitWriter& out) {
        // The two bits after the prompt lane's share are always there.
        const auto room = [&](Lane of) { return lane == of ? packet_bits - out.bit_count() - 2 : 0; };
        put_version(out, false);
        const Sequence sequence = link.acks.write_header(out, now);
        link.prompt.write(out, room(Lane::prompt), sequence);
        out.put_bool(false);
        link.bulk.write(out, room(Lane::bulk), sequence);
    });
}

std::int64_t RemoteClient::allowed_bytes() const {
    return budget_.allowance() - static_cast<std::int64_t>(connection_.overhead_bytes());
}

} // namespace timewarp::detail
