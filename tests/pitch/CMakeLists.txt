timewarp_add_tests(pitch
  SOURCES
    allocation_test.cpp
    match_test.cpp
    pad_file_test.cpp
    rules_test.cpp
  LIBRARIES pitch-run)

# These start the real programs.
if(UNIX)
  timewarp_require(nlohmann_json nlohmann-json3-dev)
  target_sources(test-pitch PRIVATE commands_test.cpp process.cpp)
  target_sources(test-pitch PRIVATE recordings_test.cpp)
  target_sources(test-pitch PRIVATE peer_test.cpp)
  target_link_libraries(test-pitch PRIVATE timewarp::asio nlohmann_json::nlohmann_json)
  target_compile_definitions(test-pitch PRIVATE PITCH_EXECUTABLE="$<TARGET_FILE:pitch>")
  add_dependencies(test-pitch pitch)
  target_sources(test-pitch PRIVATE measure_test.cpp)
  if(TARGET pitch-window-libraries)
    target_sources(test-pitch PRIVATE window_test.cpp)
    target_link_libraries(test-pitch PRIVATE pitch-window pitch-window-libraries)
  endif()
endif()

add_test(NAME "pitch: many matches share a pool of threads" COMMAND many_matches --matches 3 --seconds 2)
set_tests_properties("pitch: many matches share a pool of threads" PROPERTIES LABELS pitch TIMEOUT 300)
