#pragma once

#include "session/client_match.hpp"
#include "session/connection.hpp"
#include "session/custody.hpp"
#include "session/mailbox.hpp"
#include "sync/input_sampler.hpp"

#include <timewarp/game/game.hpp>
#include <timewarp/session/client.hpp>

namespace timewarp {

/// The wiring of a Client: a connection, the match that it is being told of, and the timeline that is shown.
class Client::Impl {
public:
    Impl(const Game& game, Host& host, ClientOptions options);

    void update(Time now);
    void set_input_delay(const InputDelay& delay);
    void close();
    void reconnect(Host& host);
    [[nodiscard]] ClientStats stats() const;

private:
    friend class Client;

    /// A game, and what follows from it.
    struct Setting {
        explicit Setting(Game source);

        Game game;
        std::shared_ptr<const detail::Rules> rules;
        std::vector<detail::Trait> traits;
        detail::Mailbox mailbox;
    };

    // What comes from the server.
    void take_host_event(const HostEvent& event);
    void receive(ByteView packet);
    [[nodiscard]] detail::Reading read_body(detail::BitReader& in);
    [[nodiscard]] bool read_note(detail::Note note, detail::BitReader& in);
    [[nodiscard]] bool read_terms(detail::BitReader& in);
    [[nodiscard]] bool read_farewell(detail::BitReader& in);
    /// Reads a match's number, and turns to it if it is new. Null for one that is over.
    [[nodiscard]] detail::ClientMatch* match_named(detail::BitReader& in);

    void receive_play_and_send();
    void watch_silence();
    void start_match();
    void play();
    void take_in_news();
    void report_lean_news();
    void tick(Frame frame);
    void send();
    void write_packet(detail::BitWriter& out);

    void drop_match();
    void end(EndReason reason, std::string text);
    void report(ClientEvent event);
    [[nodiscard]] bool playing() const noexcept;

    Host* host_;
    ClientOptions options_;
    std::unique_ptr<Setting> setting_;
    ClientState state_ = ClientState::connecting;
    bool adaptable_ = false; ///< Whether the server's terms may yet change the game.
    std::optional<detail::Connection> connection_;
    std::unique_ptr<Timeline> timeline_;
    std::unique_ptr<detail::ClientMatch> match_;

    std::shared_ptr<const detail::Rules> sampled_rules_; ///< Those that samplers_ were made with.
    std::vector<Player> players_;
    std::vector<detail::InputSampler> samplers_; ///< One for each of players_.
    std::optional<double> view_time_;

    detail::EventQueue<ClientEvent> events_;
    detail::EventQueue<Message> messages_;
    std::span<const Frame> final_frames_;
    ClientStats stats_; ///< Less what the present timeline and match have counted.
    Time now_{};
    std::optional<Time> last_sent_;
    bool send_due_ = false;
    detail::Custody custody_;
    bool busy_ = false;
};

} // namespace timewarp
