#pragma once

/// @file
/// The core library, but for `<timewarp/state/state_machines.hpp>`. The UDP transport and the secure host are
/// targets of their own, with headers under `timewarp/asio` and `timewarp/secure`.

#include <timewarp/codec/encode.hpp>
#include <timewarp/codec/quantised.hpp>
#include <timewarp/game/game.hpp>
#include <timewarp/game/predictors.hpp>
#include <timewarp/math/fixed.hpp>
#include <timewarp/math/float_check.hpp>
#include <timewarp/math/trigonometry.hpp>
#include <timewarp/net/plain_host.hpp>
#include <timewarp/net/simulated_network.hpp>
#include <timewarp/present/presenter.hpp>
#include <timewarp/record/clip_recorder.hpp>
#include <timewarp/record/playback.hpp>
#include <timewarp/record/recorder.hpp>
#include <timewarp/record/report.hpp>
#include <timewarp/record/saved_world.hpp>
#include <timewarp/rollback/timeline.hpp>
#include <timewarp/session/client.hpp>
#include <timewarp/session/peer.hpp>
#include <timewarp/session/server.hpp>
#include <timewarp/session/spectator.hpp>
#include <timewarp/verify/desync.hpp>
#include <timewarp/verify/sync_test.hpp>
