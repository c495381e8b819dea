#pragma once

#include "pitch/cli/command_line.hpp"

namespace pitch {

void add_play_command(CommandLine& line);
void add_predictors_command(CommandLine& line);
void add_bandwidth_command(CommandLine& line);
void add_server_command(CommandLine& line);
void add_client_command(CommandLine& line);
void add_match_command(CommandLine& line);
void add_peer_command(CommandLine& line);
void add_key_commands(CommandLine& line);
void add_synctest_command(CommandLine& line);
void add_recording_commands(CommandLine& line);

} // namespace pitch
