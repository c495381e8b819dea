#pragma once

#include "rules.hpp"

struct Match {
    tw::SimulatedNetwork network{/*seed=*/7};
    tw::Transport& hub = network.add_endpoint();
    std::unique_ptr<tw::Host> host = tw::make_plain_server(hub), ann_host = dial(1), bob_host = dial(2);
    tw::Server server{make_game(), *host};
    tw::Client ann{make_game(), *ann_host}, bob{make_game(), *bob_host};

    std::unique_ptr<tw::Host> dial(tw::ClientId id) {
        tw::Transport& link = network.add_endpoint({.round_trip = 200ms, .jitter = 20ms, .loss_percent = 10});
        return tw::make_plain_client(link, hub.local_address(), id);
    }
    void update(tw::Time now) {
        network.advance_to(now);
        server.update(now);
        for (tw::Client* client : {&ann, &bob}) {
            steer(*client);
            client->update(now);
        }
    }
};
