target_sources(timewarp PRIVATE confirmed_view.cpp effect_ledger.cpp presence.cpp presenter.cpp space.cpp track.cpp)
