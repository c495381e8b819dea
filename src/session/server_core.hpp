#pragma once

#include "session/custody.hpp"
#include "session/mailbox.hpp"
#include "session/remote_client.hpp"
#include "session/roster.hpp"
#include "sync/input_sampler.hpp"

#include <timewarp/session/server.hpp>

#include <map>

namespace timewarp {

/// The wiring of a Server: a match, a roster, and a RemoteClient for each connection.
class Server::Impl {
public:
    Impl(const Game& game, Host& host, ServerOptions options);

    void update(Time now);
    void start_match(const MatchOptions& match);
    void close();

    std::optional<Player> add_local_player(const Encoded& join_data, std::optional<Player> player);
    Status kick(ClientId client, std::string_view reason);

private:
    friend class Server;
    using RemoteClient = detail::RemoteClient;
    using Holder = detail::Roster::Holder;

    void receive_play_and_send();
    void take_host_event(const HostEvent& event);
    void receive(RemoteClient& client, ByteView packet);
    void watch_silence();
    void run_frame();
    void give_input(Frame frame, Player player);

    // Who comes and goes.
    void greet(RemoteClient& client, const detail::Hello& hello);
    void consider(RemoteClient& client, const detail::Hello& hello);
    [[nodiscard]] Admission ask_game(const RemoteClient& client, const detail::Hello& hello);
    void admit(RemoteClient& client, const std::vector<Player>& players, ServerEvent::Kind kind);
    void dismiss(RemoteClient& client, EndReason reason, std::string text);
    void on_disconnected(const RemoteClient& client, DisconnectReason reason);
    void release(ClientId client, const std::vector<Player>& players, EndReason reason, std::string text);

    void report(ServerEvent event);
    /// Null unless it is connected and admitted.
    [[nodiscard]] RemoteClient* admitted(ClientId client) noexcept;

    Game game_;
    std::shared_ptr<const detail::Rules> rules_;
    Host* host_;
    ServerOptions options_;
    std::vector<detail::Trait> traits_;
    detail::Mailbox mailbox_;
    detail::InputCheck check_;

    detail::Roster roster_;
    std::map<Player, detail::InputSampler> samplers_; ///< Of the local players.
    std::optional<double> view_time_;
    std::unique_ptr<detail::ServerMatch> match_;
    std::map<ClientId, RemoteClient> clients_;

    detail::EventQueue<ServerEvent> events_;
    detail::EventQueue<Message> messages_;
    ServerStats stats_;
    PlayerInput input_;
    Time now_{};
    detail::Custody custody_;
    bool busy_ = false;
};

} // namespace timewarp
