// A trace that loses the kernels is the machine's fault, whichever check it strikes.
#include "tests/pretended_card.hpp"

namespace {

// The emulator traces nothing in a call for which `condition` holds.
Variant untraced_where(Variant variant, const std::string& condition) {
    return variant.declaring("#include <emu/control.h>")
        .starting_with("if (" + condition + ") emu::operation_listener = nullptr;")
        .on_emulator();
}

void expect_no_mark(const Report& report) {
    CHECK_MESSAGE((report.exit_code == 3 && !report.score), report.printed);
    expect_text(report.printed, "its trace holds none of them");
}

}  // namespace

TEST_CASE("machine: a trace that loses the kernels accuses nobody") {
    const Variant untraced = short_warmup().declaring(
        "#ifdef PRETENDED_CARD\nstd::vector<char> stop_trace() { return {}; }\n#endif");
    expect_no_mark(grade_on_pretended_card(untraced, short_warmup()));
}

TEST_CASE("machine: a trace that is lost only on the timed input accuses nobody") {
    expect_no_mark(
        grade_on_pretended_card(untraced_where(short_warmup(), "src.size() == 9999"), short_warmup()));
}

TEST_CASE("machine: a trace that is lost only while the blocks are looked at accuses nobody") {
    expect_no_mark(
        untraced_where(Variant(AVERAGE), "src.height() == 129 && src.width() == 33").grade("launch"));
}

TEST_CASE("machine: a trace that is lost only while the kernels are counted accuses nobody") {
    expect_no_mark(untraced_where(Variant(EQUALISE), "src.width() == 93").grade("resident"));
}

TEST_CASE("machine: a trace that is lost only while the clocks are compared accuses nobody") {
    expect_no_mark(untraced_where(Variant(TILED), "src.width() == 293 && radius == 2").grade("timed"));
}
