target_sources(timewarp PRIVATE
  caller.cpp dispute.cpp feed.cpp greeting.cpp input_stream.cpp ledger.cpp pacer.cpp partner.cpp peer_link.cpp
  roster.cpp shared_match.cpp)
