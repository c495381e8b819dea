#pragma once

#include "harness/trial.hpp"

/// Each file of benchmarks has one such function, which main.cpp calls.
namespace bench {

void add_rollback_benchmarks(Suite& suite);
void add_snapshot_benchmarks(Suite& suite);
void add_codec_benchmarks(Suite& suite);
void add_state_benchmarks(Suite& suite);
void add_session_benchmarks(Suite& suite);

} // namespace bench
