target_sources(timewarp PRIVATE
  arrivals.cpp budget.cpp delay_controller.cpp entity_versions.cpp frame_log.cpp frame_receiver.cpp frame_run.cpp
  frame_sender.cpp handshake.cpp input_clock.cpp input_coder.cpp input_deltas.cpp input_queue.cpp input_sampler.cpp
  input_sender.cpp knowledge.cpp lead_controller.cpp link.cpp prediction.cpp protocol.cpp record_coder.cpp
  replicator.cpp snapshot_receiver.cpp stamp.cpp ticker.cpp transcoder.cpp world_log.cpp)
add_subdirectory(lean)
add_subdirectory(peers)
