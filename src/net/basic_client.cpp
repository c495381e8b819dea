#include "net/basic_client.hpp"

namespace timewarp::detail {

BasicClient::BasicClient(Transport& transport, const HostOptions& options, Framing framing,
                         std::vector<Address> servers, Duration timeout)
    : BasicHost(transport, options, End::client, framing), servers_(std::move(servers)), timeout_(timeout) {}

void BasicClient::disconnect(ClientId client) {
    if (client == the_server && stage_ != Stage::over) end_attempts(DisconnectReason::closed_here);
    BasicHost::disconnect(client);
}

DisconnectReason BasicClient::reason_for_silence() {
    return stage_ == Stage::requesting ? DisconnectReason::no_answer : DisconnectReason::handshake_timed_out;
}

void BasicClient::challenged() {
    begin(Stage::responding);
}

void BasicClient::take_from_server(Carried kind, ByteView payload, std::size_t size) {
    if (stage_ == Stage::responding) {
        if (kind == Carried::goodbye) return end_attempts(DisconnectReason::closed_there);
        stage_ = Stage::over;
        admit(the_server, server(), timeout_, {});
    }
    if (Connection* connection = find(server())) take(*connection, kind, payload, size);
}

void BasicClient::give_up_on_server(DisconnectReason reason) {
    if (attempt_ + 1 == servers_.size()) return end_attempts(reason);
    ++attempt_;
    begin(Stage::requesting);
}

void BasicClient::on_update() {
    if (stage_ == Stage::over) return;
    if (!started_) started_ = stage_began_ = now();

    if (const DisconnectReason reason = reason_to_stop(); reason != DisconnectReason::none) {
        end_attempts(reason);
    } else if (now() - stage_began_ >= timeout_) {
        give_up_on_server(reason_for_silence());
    } else if (!last_sent_ || now() - *last_sent_ >= options().keep_alive) {
        last_sent_ = now();
        send_handshake();
    }
}

void BasicClient::begin(Stage stage) {
    stage_ = stage;
    stage_began_ = now();
    last_sent_.reset();
}

void BasicClient::end_attempts(DisconnectReason reason) {
    if (stage_ == Stage::responding && reason == DisconnectReason::closed_here) {
        // The server may already have admitted us.
        Connection half_made{.stats = {.address = server()}};
        say_goodbye(half_made);
    }
    stage_ = Stage::over;
    report_end(the_server, server(), reason);
}

} // namespace timewarp::detail
