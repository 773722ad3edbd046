// Reads of memory that nothing has written.
#include "grader/runtime/emulator/checks/checks.hpp"
#include "grader/runtime/emulator/src/sample.hpp"

namespace emu {
namespace {

// A wide load counts if any of its words does. The C library writes without an event, so a byte counts as
// unwritten only while it still holds the poison. Returns the first such word, or the end of the access.
std::size_t first_unwritten(const Event& event, const Region& region, unsigned char poison) {
    constexpr std::size_t WORD = 4;
    const std::size_t first = event.address - region.begin, end = first + event.bytes;
    for (std::size_t word = first; word < end; word += WORD) {
        bool is_unwritten = true;
        for (std::size_t byte = word; byte < std::min(word + WORD, end) && is_unwritten; ++byte) {
            is_unwritten =
                static_cast<unsigned char>(region.begin[byte]) == poison && !region.written.has(byte);
        }
        if (is_unwritten) return word;
    }
    return end;
}

void tell(const Event& event, const Region& region, const std::string& memory, std::size_t byte,
          const std::string& advice) {
    report_fault(describe_thread() + " read " + memory + " that nothing has written, at byte " +
                     std::to_string(byte) + " of " + std::to_string(region.bytes) + ". " + advice,
                 Fault::Unwritten, source_line(event.pc));
}

bool is_worth_telling(const Event& event, const Region& region, unsigned char poison) {
    return !samples_blocks &&
           region.begin + first_unwritten(event, region, poison) < event.address + event.bytes &&
           is_news(event.pc, Fault::Unwritten);
}

// An upload that counts elements fills a whole fraction of the allocation.
bool is_beyond_a_short_upload(const Event& event, const Region& region) {
    const std::size_t offset = event.address - region.begin;
    return region.was_uploaded && region.pitch == 0 && offset >= region.copied_end &&
           !region.written.has(offset) && region.bytes % (sizeof(float) * region.copied_end) == 0 &&
           !samples_blocks;
}

std::string advise_on_device(const Event& event, const Region& region, std::size_t byte) {
    if (region.pitch > 0 && region.was_uploaded && byte % region.pitch >= region.row_bytes) {
        return "That is the padding behind a row. Rows are " + std::to_string(region.pitch) +
               " bytes apart here, not " + std::to_string(region.row_bytes) +
               ": index with the pitch, which is in bytes, and use nothing beyond a row's width.";
    }
    if (region.was_uploaded) {
        return "The upload has not filled that part. Check the index, and the size of the copy.";
    }
    if (event.touch == Touch::Atomic) {
        return "cudaMalloc does not clear memory: cudaMemset it before you add into it.";
    }
    return "Is this the right buffer? cudaMalloc does not clear memory, so upload or cudaMemset it first.";
}

std::string advise_on_shared(const Event& event) {
    if (running.copies_under_way > 0) {
        return "An asynchronous copy is still under way. Commit it, wait for it, and then call "
               "__syncthreads().";
    }
    if (running.missed_barrier > 0) {
        return "Some threads of this block ended without reaching the barrier on line " +
               std::to_string(running.missed_barrier) +
               ". If they lie outside the image, they still have their cells to fill first.";
    }
    if (event.touch == Touch::Atomic) {
        return "Shared memory starts with any values. Clear all of it, and call __syncthreads(), before you "
               "add into it.";
    }
    return "Shared memory starts with any values, not with zeros. Every cell that is read must have been "
           "written: "
           "the whole halo, and also the cells that lie outside the image.";
}

}  // namespace

void check_device_is_written(const Event& event, const Region& region) {
    if (is_beyond_a_short_upload(event, region) && is_news(&region, Fault::ShortCopy)) {
        const OutsideKernel outside;
        report_fault("the kernel reads from an allocation of " + std::to_string(region.bytes) +
                         " bytes, of which only the first " + std::to_string(region.copied_end) +
                         " were uploaded. A copy's size is in bytes, not in elements: multiply by sizeof.",
                     Fault::ShortCopy, source_line(event.pc));
    }
    if (!is_worth_telling(event, region, DEVICE_POISON)) return;
    const OutsideKernel outside;
    const std::size_t byte = first_unwritten(event, region, DEVICE_POISON);
    tell(event, region, "device memory", byte, advise_on_device(event, region, byte));
}

void check_shared_is_written(const Event& event, const Region& region) {
    if (!is_worth_telling(event, region, SHARED_POISON)) return;
    const OutsideKernel outside;
    tell(event, region, region.describe(), first_unwritten(event, region, SHARED_POISON),
         advise_on_shared(event));
}

void check_symbol_is_written(const Event& event, const Region& region) {
    const Symbol& symbol = region.symbol;
    const bool is_beyond = symbol.is_constant && event.address >= region.begin + region.copied_end;
    if ((symbol.host_write == nullptr && !is_beyond) || !is_news(&region, Fault::ShortCopy)) return;
    const OutsideKernel outside;
    if (symbol.host_write != nullptr) {
        if (!is_news(symbol.host_write, Fault::Misuse)) return;
        report_fault(
            "host code writes " + region.describe() + " directly, and the kernel" +
                at_line(source_line(event.pc)) +
                " reads it. That write changes only the host's variable of the same name. Fill an array on "
                "the host, and send it with cudaMemcpyToSymbol.",
            Fault::Misuse, source_line(symbol.host_write));
        return;
    }
    report_fault(region.copied_end == 0
                     ? "the kernel reads " + region.describe() +
                           ", but nothing has been copied to it, so it holds zeros. Fill it with "
                           "cudaMemcpyToSymbol before the launch."
                     : "the kernel reads byte " + std::to_string(event.address - region.begin) + " of " +
                           region.describe() + ", but only its first " + std::to_string(region.copied_end) +
                           " bytes were copied. Check the index, and the size given to cudaMemcpyToSymbol, "
                           "which is in bytes.",
                 Fault::ShortCopy, source_line(event.pc));
}

}  // namespace emu
