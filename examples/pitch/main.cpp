#include "pitch/commands/commands.hpp"

int main(int argc, char** argv) {
    pitch::CommandLine line("pitch", "Top-down football, to show what timewarp does.");
    pitch::add_play_command(line);
    pitch::add_server_command(line);
    pitch::add_client_command(line);
    pitch::add_match_command(line);
    pitch::add_predictors_command(line);
    pitch::add_bandwidth_command(line);
    pitch::add_peer_command(line);
    pitch::add_key_commands(line);
    pitch::add_synctest_command(line);
    pitch::add_recording_commands(line);
    return line.run(argc, argv);
}
