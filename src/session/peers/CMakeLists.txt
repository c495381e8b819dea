target_sources(timewarp PRIVATE
  follower.cpp gallery.cpp mesh.cpp peer.cpp peer_clock.cpp peer_core.cpp reporter.cpp spectator.cpp station.cpp)
