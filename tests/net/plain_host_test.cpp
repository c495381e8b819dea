#include "net/rig.hpp"

#include <timewarp/net/plain_host.hpp>

namespace timewarp::test {

std::unique_ptr<Host> make_tested_server(Transport& transport, const HostOptions& options) {
    return make_plain_server(transport, options);
}

std::unique_ptr<Host> make_tested_client(Transport& transport, const Address& server, ClientId id,
                                         const HostOptions& options, ByteView user_data) {
    return make_plain_client(transport, server, id, options, user_data);
}

TEST_CASE("a plain client is told when its id stays in use") {
    Rig rig;
    rig.server.host = make_plain_server(rig.server.tap);
    for (Node* client : {&rig.add(), &rig.add()})
        client->host = make_plain_client(client->tap, rig.server.address(), 1);
    rig.run(11s);
    CHECK(rig.nodes[1].connected());
    CHECK(rig.nodes[2].ends == only(DisconnectReason::id_in_use));
}

TEST_CASE("two hosts talk over a bad link in virtual time") {
    // [simulated]
    SimulatedNetwork network(/*seed=*/7);
    Transport& hub = network.add_endpoint();
    Transport& laptop = network.add_endpoint({.round_trip = 100ms, .jitter = 10ms, .loss_percent = 5});
    const auto server = make_plain_server(hub);
    const auto client = make_plain_client(laptop, hub.local_address(), /*id=*/1);

    for (Time now; now < Time(1s); now += 10ms) {
        network.advance_to(now);
        server->update(now);
        client->update(now);
    }
    // [/simulated]
    CHECK(server->connection(1).has_value());
}

} // namespace timewarp::test
