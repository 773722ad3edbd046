// An object that the host made points to the host's table of virtual functions, which a GPU cannot read.
// Here both sides have the same table, so it is told by who constructs objects of the class.
#include <cstring>
#include <map>
#include <mutex>

#include "grader/runtime/emulator/checks/checks.hpp"

namespace emu {
namespace {

constexpr std::ptrdiff_t LONGEST_TABLE = 32 * sizeof(void*);

struct Tables {
    std::recursive_mutex mutex;
    std::map<const char*, bool, std::greater<>> is_made_by_a_kernel;
};

Tables& tables() {
    static Tables& all = *new Tables;  // objects are made before main(), and destroyed after it
    return all;
}

}  // namespace

void note_construction(const void* table) {
    const bool by_a_kernel = running.in_student_code;
    const OutsideKernel outside;
    const std::lock_guard lock(tables().mutex);
    tables().is_made_by_a_kernel[static_cast<const char*>(table)] |= by_a_kernel;
}

void check_virtual_call(const Event& event) {
    if (event.touch != Touch::Load || event.bytes != sizeof(void*)) return;
    const std::lock_guard lock(tables().mutex);
    const auto nearest = tables().is_made_by_a_kernel.lower_bound(event.address);
    if (nearest == tables().is_made_by_a_kernel.end() || nearest->second ||
        event.address - nearest->first >= LONGEST_TABLE) {
        return;
    }
    const char* function = nullptr;
    std::memcpy(static_cast<void*>(&function), event.address, sizeof function);
    if (!is_in_the_program(function)) return;
    die_of_fault(describe_thread() +
                 " called a virtual function of an object that the host made. Such an object points to the "
                 "host's functions, also after a copy. Give it a member for its kind, and switch on that.");
}

}  // namespace emu
