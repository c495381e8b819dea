timewarp_add_tests(net SOURCES
  channel_test.cpp host_contract_test.cpp plain_host_test.cpp simulated_network_test.cpp transport_test.cpp)
target_compile_definitions(test-net PRIVATE OUTPUT_DIR="${CMAKE_CURRENT_BINARY_DIR}")
