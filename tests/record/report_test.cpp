#include "record/orchard.hpp"

#include <cmath>
#include <fstream>

namespace report_test {

using namespace orchard;

namespace {

double longest_correction(const tw::Timeline& timeline) {
    float longest = 0;
    for (const auto& correction : timeline.corrections<Place>()) {
        longest = std::max(longest, std::abs(correction.after.x - correction.before.x));
    }
    return longest;
}

/// The page of a client's match of 20 seconds. At its end the client is set against another's world.
std::string report_of(const Variant& variant, tw::RecorderOptions options) {
    const tw::Game game = make_game(variant);
    Pair pair(game);
    Tape tape(pair.client, std::move(options));
    for (tw::Frame frame = 1; frame <= 400; ++frame) {
        if (frame % 90 == 0) pair.server.edit().set(tree, Place{static_cast<float>(frame)});
        pair.play_to(frame);
        tape.recorder.note_traffic(static_cast<std::uint64_t>(frame) * 50,
                                   static_cast<std::uint64_t>(frame) * 120);
        if (frame != 300) continue;

        tw::Snapshot theirs = pair.client.snapshot(295).value();
        theirs.set(tree, Place{-1});
        theirs.set(picker(0), Basket{"<img src=x>\" & '", {}});
        tape.recorder.note_desync(
            make_desync(tw::Desync::Against::server, frame, pair.client.snapshot(295).value(), theirs));
    }
    const std::string page = *html_report(game, tape.finish());
    CHECK(contains(page, "<dt>Rollbacks</dt><dd>"));
    return page;
}

int count_of(std::string_view text, std::string_view words) {
    int count = 0;
    for (std::size_t at = text.find(words); at != text.npos; at = text.find(words, at + 1)) ++count;
    return count;
}

} // namespace

TEST_CASE("a report charts the match and ranks the causes of its rollbacks") {
    const std::string page = report_of({}, {.prediction_error = longest_correction});
    CHECK(count_of(page, "<svg") == 3);
    CHECK(count_of(page, "<title>Desync</title>") == 3);
    CHECK(contains(page, "own units"));
    CHECK(contains(page, "<dt>Played</dt><dd>20 s</dd>"));
    CHECK(contains(page, "<dt>Received</dt><dd>2,400 B/s</dd>"));
    CHECK(contains(page, "<dt>Sent</dt><dd>1,000 B/s</dd>"));
    CHECK(contains(page, "Place.x of entity 9"));
    CHECK(page.find("<td>Input of player 1") < page.find("<td>A command"));
    CHECK(page.find("<td>A command") < page.find("<td>Place.x<"));
    CHECK(contains(page, "<td>Place.x<"));
    CHECK(contains(report_of({}, {}), "Logged values that each rollback corrected"));
}

TEST_CASE("names and values in a report stay text and the page loads nothing") {
    const std::string page = report_of({.place_name = "<script>"},
                                       {.title = "</title><b>{}", .prediction_error = longest_correction});
    std::ofstream(OUTPUT_DIR "/report.html") << page;
    CHECK(contains(page, "&lt;script&gt;.x of entity 9"));
    CHECK(contains(page, "<h1>&lt;/title&gt;&lt;b&gt;{}</h1>"));
    CHECK(contains(page, "&lt;img src=x&gt;\\&quot; &amp; &#39;"));
    for (const char* markup : {"<script", "<img", "<b>", "href", "url(", "//"})
        CHECK_FALSE(contains(page, markup));
}

TEST_CASE("a report says what its recording lacks") {
    const tw::Game game = make_game();
    tw::Timeline timeline(game);
    const Tape tape(timeline);
    play(timeline, 3);
    const std::string page = *html_report(game, *tw::Recording::parse(tape.bytes));
    CHECK(contains(page, "There was no rollback"));
    CHECK(contains(page, "note_traffic"));
    CHECK(contains(page, "cut short"));
    CHECK_FALSE(contains(page, "<svg"));
}

} // namespace report_test
