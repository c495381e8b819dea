# The window of `pitch play` and `pitch client`. Without SDL2 and Dear ImGui, opening one says what to install.
option(TIMEWARP_PITCH_WINDOW "Give the demo a window, if SDL2 and Dear ImGui are found" ON)

if(TIMEWARP_PITCH_WINDOW)
  find_package(PkgConfig QUIET)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(PITCH_WINDOW QUIET IMPORTED_TARGET sdl2>=2.0.18 imgui stb)
  endif()
endif()

if(TIMEWARP_PITCH_WINDOW AND PITCH_WINDOW_FOUND)
  add_library(pitch-window STATIC
    canvas.cpp
    controls.cpp
    display.cpp
    game_window.cpp
    goal_replay.cpp
    net_graphs.cpp
    overlay.cpp
    scene.cpp
    sounds.cpp
    sparks.cpp
    stadium.cpp
  )
  add_library(pitch-window-libraries INTERFACE)
  target_link_libraries(pitch-window-libraries INTERFACE PkgConfig::PITCH_WINDOW)
  target_link_libraries(pitch-window PRIVATE pitch-window-libraries)
else()
  message(STATUS "pitch is built without a window, which needs libsdl2-dev, libimgui-dev and pkg-config")
  add_library(pitch-window STATIC no_window.cpp)
endif()
target_link_libraries(pitch-window PUBLIC pitch-rules)
timewarp_warnings(pitch-window)
