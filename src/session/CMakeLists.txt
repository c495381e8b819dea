target_sources(timewarp PRIVATE
  client.cpp client_core.cpp client_match.cpp client_receiving.cpp connection.cpp events.cpp mailbox.cpp remote_client.cpp roster.cpp
  server.cpp server_admission.cpp server_core.cpp server_match.cpp set_up.cpp)
add_subdirectory(peers)
