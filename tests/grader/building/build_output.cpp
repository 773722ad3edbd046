// Whose fault a failed build is.
#include "grader/building/build_output.hpp"

#include "tests/support.hpp"

TEST_CASE("build: a helper that the system stopped is not a compile error") {
    const std::pair<const char*, Cause> outputs[] = {
        {"g++: fatal error: Killed signal terminated program cc1plus", Cause::Killed},
        {"nvcc error   : 'cicc' died due to signal 9 (Kill signal)", Cause::Killed},
        {"virtual memory exhausted: Cannot allocate memory", Cause::BrokenTools},
        {"a.cu:9: fatal error: error writing to x.s: Disk quota exceeded", Cause::NoRoom},
        {"a.cu:3: error: expected ';'\n    3 | puts(\"out of memory\")", Cause::CompileError},
    };
    for (const auto& [output, cause] : outputs) {
        CHECK(read_failed_build({{Ending::Exited, 1}, output}, "a.cu", {}).cause == cause);
    }
}
