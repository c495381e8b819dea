add_subdirectory(pitch)
