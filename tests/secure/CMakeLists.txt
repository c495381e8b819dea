timewarp_add_tests(secure BRIEF
  SOURCES ../net/host_contract_test.cpp reference_test.cpp sealed_transport_test.cpp
          secure_host_test.cpp token_test.cpp
  LIBRARIES timewarp::secure)
