target_sources(timewarp PRIVATE
  acknowledger.cpp address.cpp basic_client.cpp basic_host.cpp bulk_channel.cpp host.cpp link_direction.cpp
  link_trace.cpp message_channel.cpp plain_host.cpp simulated_network.cpp stream_receiver.cpp
  stream_sender.cpp transport.cpp)
