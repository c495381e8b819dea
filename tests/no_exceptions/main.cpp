// Built with -fno-exceptions, library and all: a rollback works, and misuse prints its message and aborts.

#include <timewarp/timewarp.hpp>

#include <boost/throw_exception.hpp>

#include <cstdlib>
#include <string_view>

#ifdef BOOST_NO_EXCEPTIONS
// [boost]
void boost::throw_exception(const std::exception&) {
    std::abort();
}
void boost::throw_exception(const std::exception&, const boost::source_location&) {
    std::abort();
}
// [/boost]
#endif

namespace {

struct Count {
    int value = 0;
    template <class Archive> void serialize(Archive& archive) { archive(value); }
};

} // namespace

int main(int argc, char** argv) {
    timewarp::Game game;
    if (argc < 2 || std::string_view(argv[1]) != "misuse") game.resource<Count>("Count");
    game.system("count", [](timewarp::World& world, const timewarp::Step&) {
        ++world.modify_resource<Count>().value;
    });

    timewarp::Timeline timeline(game);
    while (timeline.frame() < 5) timeline.advance();
    if (timeline.insert_resource_at(2, Count{100}) != timewarp::Status::ok) return EXIT_FAILURE;
    timeline.advance();
    return timeline.world().resource<Count>().value == 104 ? EXIT_SUCCESS : EXIT_FAILURE;
}
