#include "pitch/control/pad_file.hpp"
#include "scene.hpp"

namespace pitch::test::pad_file_test {
namespace {

std::vector<Pad> two_rows() {
    return {{.x = -127, .y = 5, .kick = true}, {.y = 127, .dash = true, .throw_dart = true}};
}

std::string as_utf16(std::string_view ascii) {
    std::string wide = "\xff\xfe";
    for (const char c : ascii) wide += {c, '\0'};
    return wide;
}

TEST_CASE("a pad file reads the same however it was saved") {
    const std::vector<std::string> forms{
        "x,y,kick,dash,throw\n-127,5,1,0,0\n0,127,0,1,1\n",
        "x,y,kick,dash,throw\r\n-127,5,1,0,0\r\n0,127,0,1,1",
        "x,y,kick,dash,throw\r-127,5,1,0,0\r0,127,0,1,1\r\x1a",
        "\xef\xbb\xbfX;Y;Kick;Dash;THROW\n-127,0;5,0;1;0;0\n0;127;0;1;1\n",
        as_utf16("x\ty\tkick\tdash\tthrow\r\n-127\t5\t1\t0\t0\r\n0\t127\t0\t1\t1\r\n"),
        "Final, second half\n\nx,y,kick,dash,throw,,\n,,,,\n-127,5,1,0,0,,\n# half time\n\n0,127,0,1,1\n\n",
        "\"x\", \"y\", \"kick\", dash, throw\n\342\210\222127 , +5.0, TRUE, false, \"0\"\n0,127,0,1,1\n",
        "# x,y,kick,dash,throw\n-1.27e+02,5.00e+00,1,0,0\n0,127,0,1,1\n",
        "note,throw,dash,kick,y,x\n\"left, hard\",0,0,1,5,-127\n,1,1,0,127,0\n",
        "x,y,kick,dash,throw,note\r\n-127,5,1,0,0,\"two \"\"long\"\"\nlines\"\r\n0,127,0,1,1,\r\n",
        "note;x;y;kick;dash;throw\n\"# 1\n\n2\";-127;5;1;0;0\n# a \"comment\n\"\";0;127;0;1;1\n",
        "x,y,kick,dash,throw,note\n-127,5,1,0,0,5\" left\n0,127,0,1,1,2\"\n",
        "x,y,kick,dash,throw,\"a\nnote\"\n-127,5,1,0,0,\"a \342\200\234b\342\200\235\nc\"\n0,127,0,1,1\n",
        "x,y,kick,dash,throw,note\n-127,5,1,0,0,\342\200\234feint\n0,127,0,1,1,ends\342\200\235\n",
        "x,y,kick,dash,throw,note\n#ditto,\"\n-127,5,1,0,0,5\"\n0,127,0,1,1\n",
        "   x    y  kick  dash  throw\n-127    5     1     0      0\n   0  127     0     1      1\n",
        "x,y,kick,dash,throw\n-127,5,1,0,0\nx,y,kick,dash,throw\n0,127,0,1,1\n",
    };
    for (const std::string& form : forms) {
        CAPTURE(form);
        const auto rows = parse_pads(form);
        REQUIRE(rows.error() == "");
        CHECK(*rows == two_rows());
    }
}

TEST_CASE("a malformed pad file is refused with its line and cause") {
    const std::string header = "x,y,kick,dash,throw\n";
    const auto error = [](const std::string& text) { return parse_pads(text).error(); };
    CHECK(error("") == "line 1: a pad file needs the header x,y,kick,dash,throw");
    CHECK(error("\n1,2,0,0,0\n") ==
          "line 2: a pad file needs the header x,y,kick,dash,throw before its rows");
    CHECK(error("x,y,kick,dash\n1,2,0,0\n") == "line 1: the header must name the column \"throw\" once");
    CHECK(error("x,y,x,kick,dash,throw\n") == "line 1: the header must name the column \"x\" once");
    CHECK(error(header) == "line 1: there are no rows after the header");
    CHECK(error(header + "0,0,0,0,0\n\n128,0,0,0,0\n") ==
          "line 4: x is \"128\", but must be a whole number from -127 to 127");
    CHECK(error(header + "0,0.5,0,0,0\n") ==
          "line 2: y is \"0.5\", but must be a whole number from -127 to 127");
    CHECK(error(header + "#N/A,0,0,0,0\n").starts_with("line 2: x is \"#n/a\""));
    CHECK(error(header + "nan,0,0,0,0\n").starts_with("line 2: x is \"nan\""));
    CHECK(error(header + "0,0,2,0,0\n") == "line 2: kick is \"2\", but must be 0 or 1");
    CHECK(error(header + "0,0,0,0\n") == "line 2: throw is empty, but must be 0 or 1");
    CHECK(error(header + "0,0,0,0,0,1\n") == "line 2: the row has 6 columns, but the header has 5");
    CHECK(error(header + "0,0,0,\x1b[2j,0\n") == "line 2: dash is \"?[2j\", but must be 0 or 1");
    CHECK(error("note," + header + "\"a\nb\",0,0,0,0,0\nc,0,0,2,0,0\n").starts_with("line 4: kick is"));
    CHECK(error("note," + header + "# 1,0,0,0,0,0\n").starts_with("line 2: it may be a comment or a row"));
    for (const char* strays : {"x,y,kick,dash,throw,note\n0,0,0,0,0,\"\n1,0,0,0,0,\"\n",
                               "note,x,y,kick,dash,throw\n\",0,0,0,0,0\n\",1,0,0,0,0\n",
                               "x,y,note,kick,dash,throw\n0,0,\",0,0,0\n1,0,\",0,0,0\n",
                               "\nx,y,kick,dash,throw,\"note\n0,0,0,0,0,5\"\n1,0,0,0,0\n"}) {
        CAPTURE(strays);
        CHECK(error(strays).starts_with("line 2: a quoted cell runs on"));
    }
    CHECK(load_pads("no/such.csv").error() == "pad file \"no/such.csv\": No such file or directory");
}

TEST_CASE("a row lasts a sixtieth of a second at any tick rate and the rows repeat") {
    const Controller controller = play_pads({{.x = 0}, {.x = 1}, {.x = 2}});
    const auto rows_played = [&](int tick_rate) {
        const Scene scene({.tick_rate = tick_rate, .players = 1});
        std::string rows;
        for (tw::Frame frame = 1; frame <= 8; ++frame)
            rows += std::to_string(controller(scene.timeline, 0, frame).x);
        return rows;
    };
    CHECK(rows_played(120) == "00112200");
    CHECK(rows_played(60) == "01201201");
    CHECK(rows_played(30) == "02102102");
}

} // namespace
} // namespace pitch::test::pad_file_test
