#pragma once

#include "session/connection.hpp"
#include "session/server_match.hpp"
#include "sync/budget.hpp"
#include "sync/frame_sender.hpp"
#include "sync/handshake.hpp"
#include "sync/lean/arbiter.hpp"
#include "sync/replicator.hpp"
#include "sync/stamp.hpp"

namespace timewarp::detail {

/// The server's end of one client: it reads that client's packets, and writes its share of the match.
class RemoteClient {
public:
    enum class Stage : std::uint8_t {
        greeting,
        admitted,
        parting, ///< Its farewell is on its way.
    };

    /// What a packet brought that is the server's to decide on.
    struct Received {
        Reading reading = Reading::stale;
        std::optional<std::uint16_t> other_version{};
        std::optional<Hello> hello{}; ///< Only while greeting.
        std::string_view last_part{}; ///< In words, the part of the packet at which reading stopped.
    };

    /// The host and the options must outlive it.
    RemoteClient(Host& host, const HostEvent& connected, const ServerOptions& options, Time now);

    [[nodiscard]] ClientId id() const noexcept { return id_; }
    [[nodiscard]] Stage stage() const noexcept { return stage_; }
    [[nodiscard]] ByteView user_data() const noexcept { return user_data_; }
    [[nodiscard]] const std::vector<Player>& players() const noexcept { return players_; }
    [[nodiscard]] Connection& connection() noexcept { return connection_; }
    [[nodiscard]] Budget& budget() noexcept { return budget_; }
    [[nodiscard]] RemoteClientStats stats() const;

    /// Sends the server's terms, once.
    void offer_terms(const GameOptions& game);
    /// Starts to tell it of `match`, which must last until on_new_match().
    void admit(std::vector<Player> players, ServerMatch& match);
    void on_new_match(ServerMatch& match);
    /// Says why, and ends the connection once that has arrived.
    void part(const Farewell& farewell, Time now);

    [[nodiscard]] Received receive(ByteView packet, Time now, const InputCheck& check);
    /// Reads the rest of a Note::hashes, once admitted. False if it is malformed.
    [[nodiscard]] bool read_hashes(BitReader& in);

    /// One of its players has been given `input` in `frame`. Returns whether that made it synchronised.
    bool on_input(Frame frame, InputOrigin origin, const PlayerInput& input, InputStats& totals) noexcept;
    void on_frame(Frame frame) noexcept;

    /// Sends what is due; with `snapshot`, that includes the match's latest capture.
    void send(Time now, bool snapshot);
    /// What it is now sent, if it has been moved since the last call.
    [[nodiscard]] std::optional<Replication> take_move() noexcept;

private:
    /// All that starts afresh with each match.
    struct Feed {
        explicit Feed(ServerMatch& source);

        [[nodiscard]] bool lean() const noexcept { return arbiter && arbiter->lean(); }

        ServerMatch* match;
        Stamper stamper;
        FrameSender frames;
        std::optional<Arbiter> arbiter;       ///< In a lean match.
        std::optional<Replicator> replicator; ///< While state is sent.
        Frame reported_stint = 0;
        Frame last_sent = -1;   ///< The frame of the last snapshot.
        bool edits_due = false; ///< Whether the frames of the snapshot that is being sent have any.
        Frame as_sent_since = INT64_MAX;
        bool synchronised = false;
    };

    [[nodiscard]] Reading read_inputs(BitReader& in, const InputCheck& check);
    void learn_from_acks(Time now);
    [[nodiscard]] float weight_of(Entity entity) const;
    [[nodiscard]] bool can_afford_snapshot(Time now) const noexcept;
    void weigh_edits();
    void send_snapshot(Time now);
    void send_bulk_entities();
    void send_repair();
    [[nodiscard]] bool write_part(BitWriter& out, Time now, std::size_t part);
    void write_frames(BitWriter& out, Sequence sequence);
    void send_messages(Time now);
    /// Sends a packet of one lane's notes, and returns its cost.
    std::size_t send_notes(Time now, Lane lane, std::size_t packet_bits);
    /// What the budget allows the next packet to hold.
    [[nodiscard]] std::int64_t allowed_bytes() const;
    void write_match(BitWriter& out) const;
    [[nodiscard]] Status send_of_match(Note note, Link::Body body);

    ClientId id_;
    const ServerOptions* options_;
    Bytes user_data_;
    Connection connection_;
    Budget budget_;
    Stage stage_ = Stage::greeting;
    Time deadline_; ///< For greeting and for parting.
    bool terms_offered_ = false;
    std::vector<Player> players_;
    std::int64_t match_number_ = -1;
    std::optional<Feed> feed_;
    Time last_snapshot_{};
    std::size_t bytes_before_state_ = 0; ///< In the last snapshot.
    RemoteClientStats stats_;
};

} // namespace timewarp::detail
