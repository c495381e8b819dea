#include "match.hpp"

#include <iostream>

int main() {
    Match match;
    const tw::Client& ann = match.ann;
    const tw::Timeline& truth = match.server.timeline();
    int checked = 0, wrong = 0;
    for (tw::Time now; now < tw::Time(30s); now += 10ms) {
        match.update(now);
        for (const tw::Frame frame : ann.final_frames()) {
            ++checked;
            if (ann.timeline().checksum(frame) != truth.checksum(frame)) ++wrong;
        }
    }
    std::cout << "Server at frame " << truth.frame() << ", Ann at " << ann.timeline().frame() << ".\n";
    std::cout << "She rolled back " << ann.stats().rollbacks << " times.\n";
    std::cout << wrong << " of her " << checked << " final frames differ from the server's.\n";
    return checked > 0 && wrong == 0 ? 0 : 1;
}
