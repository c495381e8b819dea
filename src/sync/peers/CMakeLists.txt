target_sources(timewarp PRIVATE
  caller.cpp dispute.cpp feed.cpp greeting.cpp input_stream.cpp keying.cpp ledger.cpp pacer.cpp partner.cpp
  peer_link.cpp roster.cpp shared_match.cpp)
set_source_files_properties(keying.cpp TARGET_DIRECTORY timewarp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
