target_sources(timewarp PRIVATE
  chart.cpp
  clip_recorder.cpp
  container.cpp
  frame_coding.cpp
  frame_writer.cpp
  header.cpp
  html.cpp
  notes.cpp
  playback.cpp
  playhead.cpp
  recorder.cpp
  recording.cpp
  report.cpp
  saved_world.cpp
  survey.cpp
  write_file.cpp
)
