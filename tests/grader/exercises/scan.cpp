// Mistakes in a scan and a compaction, and in the order that blocks make among themselves.
#include "tests/pretended_gpu.hpp"

namespace {

constexpr const char* TICKET = "atomicAdd(chain.tickets, 1)";
constexpr const char* PASS_ON = "carry + sums[THREADS - 1];";

Variant chained() {
    return Variant("tests/kernels/scan/chained.cu");
}

Variant scanning() {
    return chained().with_rubric("title = Sum, scan and compaction", "title = The scan\npatterns = scan");
}

Variant compacting() {
    return chained().with_rubric("title = Sum, scan and compaction",
                                 "title = The compaction\npatterns = compact");
}

Variant with_volatile_carries(Variant variant) {
    return variant.with("uint32_t* carries;", "volatile uint32_t* carries;");
}

}  // namespace

TEST_CASE("fences: a value, a fence and a flag make an order") {
    chained().passes();
}

TEST_CASE("fences: so do a release and an acquire") {
    chained()
        .declaring(
            "#include <cuda/atomic>\nusing Flag = cuda::atomic_ref<unsigned, cuda::thread_scope_device>;")
        .with("volatile unsigned*", "unsigned*")
        .with("chain.ready[tile] == 0", "Flag(chain.ready[tile]).load(cuda::memory_order_acquire) == 0")
        .with("__threadfence();", "")
        .with("chain.ready[tile + 1] = 1;",
              "Flag(chain.ready[tile + 1]).store(1, cuda::memory_order_release);")
        .passes();
}

TEST_CASE("fences: one for the block alone is as good as none") {
    chained()
        .with("__threadfence();", "__threadfence_block();")
        .fails("race", "__threadfence() after the value");
}

TEST_CASE("fences: volatile does not stand in for one") {
    with_volatile_carries(chained())
        .with("__threadfence();", "")
        .fails("missing fence", "may read an old value");
}

TEST_CASE("fences: the reader must see the flag first") {
    chained()
        .with("while (tile > 0 && chain.ready[tile] == 0) __nanosleep(1);", "")
        .on_emulator()
        .fails("race", "has not seen that signal");
}

TEST_CASE("fences: they hide no other race") {
    chained().with("__syncthreads();  // filled", "").fails("race", "__syncthreads()");
}

TEST_CASE("fences: a wrong value that becomes an index or a size does not hide its cause") {
    compacting().with("__syncthreads();  // filled", "").on_emulator().fails("race", "__syncthreads()");
    with_volatile_carries(compacting())
        .with("__threadfence();", "")
        .on_emulator()
        .fails("missing fence", "may read an old value");
}

TEST_CASE("fences: where a GPU is lucky, the hint names the mistake and not what follows from it") {
    const PretendedGpu gpu(chained());
    const auto first_mistake = [&](const Variant& variant) {
        return gpu.grade(variant).tests.at("correct").mistakes.at(0);
    };
    const auto only_on_the_gpu = [](const std::string& code) {
        return "\n#ifdef PRETENDED_GPU\n" + code + "\n#endif\n";
    };
    CHECK(first_mistake(chained().with("__syncthreads();  // filled", only_on_the_gpu("__syncthreads();"))) ==
          "race");
    CHECK(first_mistake(with_volatile_carries(chained()).with(
              "__threadfence();", only_on_the_gpu("__threadfence();"))) == "missing fence");
}

TEST_CASE("cross-check: a harmless read of unwritten memory does not end it before a race") {
    const Variant variant =
        chained()
            .declaring("#ifdef PRETENDED_GPU\n#define EMULATED 0\n#else\n#define EMULATED 1\n#endif")
            .with(
                "sums[t] = own;",
                "__shared__ volatile uint32_t spare; sums[t] = own + 0 * spare + (EMULATED && length == 1);")
            .with("__syncthreads();  // filled", "if (!EMULATED || length < 300) __syncthreads();");
    const Report report = grade_on_pretended_gpu(variant, chained());
    CHECK_MESSAGE(report.tests.at("correct").mistakes == Lines{"race"}, report.printed);
}

TEST_CASE("waits: one for a block that need not have started") {
    chained().with(TICKET, "blockIdx.x").on_emulator().fails("endless wait", "in place of blockIdx");
}

TEST_CASE("waits: one for a flag that nobody sets") {
    chained()
        .with("tile > 0 && chain", "chain")
        .on_emulator()
        .fails("endless wait", "no thread that runs changes it");
}

TEST_CASE("mistake: an inclusive scan") {
    scanning()
        .with("sums[t] - own;", "sums[t] - (COMPACTS ? own : 0);")
        .fails("inclusive scan", "dest[0] is 0");
}

TEST_CASE("mistake: a scan passes on only its own tile's sum") {
    scanning()
        .with(PASS_ON, "sums[THREADS - 1];")
        .fails("lost carry", "Each tile of 64 elements is right in itself");
}

TEST_CASE("mistake: a scan has room for only so many tiles") {
    scanning()
        .with(PASS_ON, std::string("tile == 511 ? 0 : ") + PASS_ON)
        .with_rubric("gpu_cases = 40003", "slow_cases = 40003 : scan\ngpu_cases = 40003")
        .fails("too many blocks", "The first 32768 elements are right");
}

TEST_CASE("mistake: a tree whose size is no power of two") {
    chained()
        .with("for (int j = 1; j < THREADS; ++j) sums[j] += sums[j - 1];",
              "for (int half = min(length, THREADS) / 2; half > 0; half /= 2) for (int j = 0; j < half; ++j) "
              "sums[j] += sums[j + half];")
        .with(PASS_ON, "carry + sums[0];")
        .with("(!COMPACTS || own != 0)", "!COMPACTS")
        .with_rubric("title = Sum, scan and compaction", "title = The sum\npatterns = sum")
        .fails("no power of two", "Lengths of 8 and 16 are right, and 12 is not");
}

TEST_CASE("mistake: a compaction loses the order") {
    compacting()
        .with("COMPACTS ? before : i", "COMPACTS ? carry + sums[THREADS - 1] - sums[t] : i")
        .fails("lost order", "in another order");
}

TEST_CASE("mistake: a compaction takes its size from memory that nothing wrote") {
    compacting()
        .with("carries.data() + tiles, sizeof", "DeviceBuffer<uint32_t>(1).data(), sizeof")
        .on_emulator()
        .fails("memory error", "the host asks for 12 GB");
}

TEST_CASE("mistake: a compaction keeps the limit itself") {
    compacting().with("src[i] < limit", "src[i] <= limit").fails("wrong test", "equal the limit");
}
