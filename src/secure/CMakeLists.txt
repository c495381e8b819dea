find_path(TIMEWARP_SODIUM_INCLUDE_DIR sodium.h)
find_library(TIMEWARP_SODIUM_LIBRARY NAMES sodium libsodium)
if(NOT TIMEWARP_SODIUM_INCLUDE_DIR OR NOT TIMEWARP_SODIUM_LIBRARY)
  timewarp_missing(libsodium libsodium-dev)
endif()

add_library(timewarp-secure
  connect_token.cpp crypto.cpp key.cpp packet.cpp sealed_transport.cpp secret_file.cpp secure_client.cpp
  secure_server.cpp token_format.cpp token_history.cpp)
add_library(timewarp::secure ALIAS timewarp-secure)
set_target_properties(timewarp-secure PROPERTIES EXPORT_NAME secure)
target_include_directories(timewarp-secure PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(timewarp-secure SYSTEM PRIVATE ${TIMEWARP_SODIUM_INCLUDE_DIR})
target_link_libraries(timewarp-secure PUBLIC timewarp::timewarp PRIVATE ${TIMEWARP_SODIUM_LIBRARY})
timewarp_warnings(timewarp-secure)
