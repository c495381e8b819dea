# The game, and the bots and recorded pads that play it. It needs only the core library.
add_library(pitch-rules STATIC
  control/bot.cpp
  control/pad_file.cpp
  rules/balls.cpp
  rules/conditions.cpp
  rules/darts.cpp
  rules/footballers.cpp
  rules/phases.cpp
  rules/physics.cpp
  rules/rules.cpp
  rules/shields.cpp
)
target_include_directories(pitch-rules PUBLIC ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(pitch-rules PUBLIC timewarp::timewarp)
timewarp_warnings(pitch-rules)

# Sessions with their players, and whole matches in virtual time.
add_library(pitch-run STATIC
  measure/chart.cpp
  measure/smoothing_meter.cpp
  run/client_tally.cpp
  run/planted.cpp
  run/sessions.cpp
  run/settings.cpp
  run/virtual_match.cpp
)
target_link_libraries(pitch-run PUBLIC pitch-rules timewarp::secure)
timewarp_warnings(pitch-run)

timewarp_require(CLI11 libcli11-dev)
timewarp_require(nlohmann_json nlohmann-json3-dev)

# What the commands share: flags, output and the real clock.
add_library(pitch-cli STATIC
  cli/charts.cpp
  cli/command_line.cpp
  cli/desyncs.cpp
  cli/json.cpp
  cli/metrics.cpp
  cli/options.cpp
  cli/output.cpp
  cli/real_time.cpp
  cli/record_file.cpp
  cli/reports.cpp
  cli/text.cpp
)
target_link_libraries(pitch-cli PUBLIC pitch-run timewarp::asio nlohmann_json::nlohmann_json PRIVATE CLI11::CLI11)
timewarp_warnings(pitch-cli)
# These two run once, and optimising them takes longer than building all the rest.
set_source_files_properties(cli/command_line.cpp cli/json.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O0>)

add_subdirectory(window)

add_executable(pitch
  main.cpp
  commands/bandwidth.cpp
  commands/client.cpp
  commands/keys.cpp
  commands/match.cpp
  commands/recordings.cpp
  commands/play.cpp
  commands/predictors.cpp
  commands/peer.cpp
  commands/server.cpp
  commands/synctest.cpp
  faults/faults.cpp
)
target_link_libraries(pitch PRIVATE pitch-cli)
target_link_libraries(pitch PRIVATE pitch-window)
timewarp_warnings(pitch)
