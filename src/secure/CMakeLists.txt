add_library(timewarp-secure
  connect_token.cpp crypto.cpp key.cpp packet.cpp sealed_transport.cpp secret_file.cpp secure_client.cpp
  secure_server.cpp token_format.cpp token_history.cpp)
add_library(timewarp::secure ALIAS timewarp-secure)
set_target_properties(timewarp-secure PROPERTIES EXPORT_NAME secure)
target_include_directories(timewarp-secure PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(timewarp-secure PUBLIC timewarp::timewarp PRIVATE libsodium::libsodium)
timewarp_warnings(timewarp-secure)
