target_sources(timewarp PRIVATE arbiter.cpp auditor.cpp edit_coder.cpp edit_relay.cpp repair.cpp)
