#include "grader/process/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <future>
#include <map>
#include <mutex>
#include <set>
#include <system_error>
#include <thread>
#include <utility>

namespace {

constexpr int POLL_MS = 20;
constexpr double MEMORY_CHECK_MS = 200;
constexpr double LONGEST_LAP_MS = 500;
constexpr double BYTES_PER_MB = 1 << 20;
constexpr rlim_t LARGEST_FILE = rlim_t{1} << 30;
constexpr int SOCKET_BUFFER_BYTES = 4 << 20;

std::mutex children_mutex;
std::set<pid_t> children;  // those that a Process owns; any other child is an orphan of theirs

struct ProcessInfo {
    pid_t pid;
    double resident_bytes;
    bool is_stopped;
};

// Every process on the machine, by parent.
std::multimap<pid_t, ProcessInfo> process_tree() {
    constexpr std::size_t STATE = 0, PARENT = 1,
                          RESIDENT_PAGES = 21;  // fields of /proc/PID/stat after the name
    std::multimap<pid_t, ProcessInfo> tree;
    for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
        const std::optional<double> pid = parse_number(entry.path().filename());
        std::string stat;
        if (!pid || !std::getline(std::ifstream(entry.path() / "stat"), stat, '\0')) continue;
        const Lines fields = split(stat.substr(stat.rfind(')') + 1));
        if (fields.size() <= RESIDENT_PAGES) continue;
        tree.insert({std::stoi(fields[PARENT]),
                     {static_cast<pid_t>(*pid), std::stod(fields[RESIDENT_PAGES]) * getpagesize(),
                      fields[STATE] == "T"}});
    }
    return tree;
}

// `root` and all that it has started.
std::vector<ProcessInfo> family_of(const std::multimap<pid_t, ProcessInfo>& tree, const ProcessInfo& root) {
    std::vector<ProcessInfo> family = {root};
    for (std::size_t next = 0; next < family.size(); ++next) {
        for (auto [child, end] = tree.equal_range(family[next].pid); child != end; ++child) {
            family.push_back(child->second);
        }
    }
    return family;
}

// This process adopts orphans, so even one that left its process group is found.
void end_orphans() {
    const std::lock_guard lock(children_mutex);
    for (bool found = true; found;) {
        found = false;
        const auto tree = process_tree();
        for (auto [child, end] = tree.equal_range(getpid()); child != end; ++child) {
            if (children.count(child->second.pid) > 0) continue;
            kill(child->second.pid, SIGKILL);
            waitpid(child->second.pid, nullptr, 0);
            found = true;
        }
    }
}

[[noreturn]] void become(char* const* argv, int socket, int output) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const rlimit no_core{0, 0}, file_size{LARGEST_FILE, LARGEST_FILE};
    setrlimit(RLIMIT_CORE, &no_core);
    setrlimit(RLIMIT_FSIZE, &file_size);
    dup2(socket, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    execvp(argv[0], argv);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", argv[0], std::strerror(errno));
    _exit(127);
}

// Linux ends a child with the thread that started it. So one that lasts as long as this process starts them
// all.
class Parent {
public:
    Parent() {
        std::thread([this] {
            for (std::unique_lock lock(mutex_);; std::exchange(task_, {})()) {
                has_task_.wait(lock, [this] { return task_.valid(); });
            }
        }).detach();
    }

    // One caller at a time.
    pid_t start(char* const* argv, int socket, int output) {
        std::unique_lock lock(mutex_);
        task_ = std::packaged_task<pid_t()>([=] {
            const pid_t pid = fork();
            if (pid < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
            if (pid == 0) become(argv, socket, output);
            return pid;
        });
        std::future<pid_t> pid = task_.get_future();
        lock.unlock();
        has_task_.notify_one();
        return pid.get();
    }

private:
    std::mutex mutex_;
    std::condition_variable has_task_;
    std::packaged_task<pid_t()> task_;
};

void require(bool succeeded, const char* action) {
    if (!succeeded) throw std::system_error(errno, std::generic_category(), action);
}

}  // namespace

Ending Ending::unwrapped() const {
    constexpr int SIGNAL_BASE = 128;
    if (kind != Exited || code <= SIGNAL_BASE || code >= SIGNAL_BASE + SIGRTMIN) return *this;
    return {Signalled, code - SIGNAL_BASE};
}

Fault Ending::fault(const std::string& subject, const Limits& limits) const {
    switch (kind) {
    case Exited:
        return {Cause::Exited, subject, std::to_string(code)};
    case Signalled: {
        // No mistake in a program raises these: they come from the kernel's limits, from Slurm or from a
        // person.
        const bool from_outside =
            std::set{SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGXCPU}.count(code) > 0;
        return {from_outside ? Cause::Killed : Cause::Crashed, subject, strsignal(code)};
    }
    case OutOfTime:
        return {Cause::TimeLimit, subject, format("%g", limits.seconds)};
    case OutOfMemory:
        return {Cause::MemoryLimit, subject, format("%g", limits.memory_mb)};
    default:
        return {Cause::OutputLimit, subject, format("%g", limits.output_mb)};
    }
}

Process::Process(const Lines& command, const Limits& limits) : limits_(limits) {
    std::vector<char*> argv;
    argv.reserve(command.size() + 1);
    for (const std::string& word : command) argv.push_back(const_cast<char*>(word.c_str()));
    argv.push_back(nullptr);

    int sockets[2], pipe[2];
    require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) == 0, "cannot make a socket");
    require(pipe2(pipe, O_CLOEXEC) == 0, "cannot make a pipe");
    for (const int end : sockets) setsockopt(end, SOL_SOCKET, SO_SNDBUF, &SOCKET_BUFFER_BYTES, sizeof(int));
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    const std::lock_guard lock(children_mutex);
    static Parent& parent = *new Parent;  // never destroyed, since its thread waits in it
    pid_ = parent.start(argv.data(), sockets[1], pipe[1]);
    children.insert(pid_);
    close(sockets[1]);
    close(pipe[1]);
    socket_ = sockets[0];
    output_pipe_ = pipe[0];
    fcntl(output_pipe_, F_SETFL, O_NONBLOCK);
}

Process::~Process() {
    if (!ending_) stop({Ending::Signalled, SIGKILL});
    close(socket_);
    close(output_pipe_);
}

void Process::stop(Ending ending) {
    ending_ = ending;
    kill(-pid_, SIGKILL);
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
    {
        const std::lock_guard lock(children_mutex);
        children.erase(pid_);
    }
    end_orphans();
    read_output();
}

void Process::dismiss() {
    if (!ending_) stop({Ending::Signalled, SIGKILL});
    was_dismissed_ = true;
}

void Process::read_output() {
    char buffer[1 << 16];
    ssize_t got = 0;
    while (static_cast<double>(output_.size()) <= limits_.output_mb * BYTES_PER_MB &&
           (got = read(output_pipe_, buffer, sizeof buffer)) > 0) {
        output_.append(buffer, got);
    }
}

// The clock is read every few milliseconds. So a long lap means that this process was suspended, as by Ctrl-Z
// or a sleeping laptop, and that time is not charged to the child.
bool Process::is_out_of_time() {
    used_ms_ += std::min(clock_.lap_ms(), LONGEST_LAP_MS);
    return used_ms_ > limits_.seconds * 1000;
}

void Process::enforce_limits() {
    siginfo_t info{};
    waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT);
    if (info.si_pid == pid_) {
        return stop({info.si_code == CLD_EXITED ? Ending::Exited : Ending::Signalled, info.si_status});
    }
    if (static_cast<double>(output_.size()) > limits_.output_mb * BYTES_PER_MB) {
        return stop({Ending::TooMuchOutput});
    }
    if (is_out_of_time()) return stop({Ending::OutOfTime});
    if (since_memory_check_.elapsed_ms() < MEMORY_CHECK_MS) return;

    const auto tree = process_tree();
    since_memory_check_ = {};
    for (auto [child, end] = tree.equal_range(getpid()); child != end; ++child) {
        if (child->second.pid != pid_) continue;
        double resident_bytes = 0;
        for (const ProcessInfo& process : family_of(tree, child->second)) {
            resident_bytes += process.resident_bytes;
            if (process.is_stopped) kill(process.pid, SIGCONT);  // or it would sleep through its time limit
        }
        if (resident_bytes > limits_.memory_mb * BYTES_PER_MB) return stop({Ending::OutOfMemory});
    }
}

// Returns true when the socket is ready for `events`, and false when the child is gone. No events: only the
// latter.
bool Process::wait_for(short events) {
    for (int output = output_pipe_; !ending_;) {
        pollfd watched[] = {{events == 0 ? -1 : socket_, events, 0}, {output, POLLIN, 0}};
        poll(watched, 2, output < 0 ? 1 : POLL_MS);
        if (watched[1].revents == POLLHUP) output = -1;
        read_output();
        if (watched[0].revents != 0 && !is_out_of_time()) return true;
        enforce_limits();
    }
    return false;
}

bool Process::send(const void* data, std::size_t bytes) {
    for (const char* next = static_cast<const char*>(data); bytes > 0;) {
        if (!wait_for(POLLOUT)) return false;
        const ssize_t sent = ::send(socket_, next, bytes, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent < 0 && errno == EAGAIN) continue;
        if (sent < 0) return wait_for(0);
        next += sent;
        bytes -= sent;
    }
    return true;
}

bool Process::receive(void* data, std::size_t bytes) {
    for (char* next = static_cast<char*>(data); bytes > 0;) {
        if (!wait_for(POLLIN)) return false;
        const ssize_t got = recv(socket_, next, bytes, MSG_DONTWAIT);
        if (got <= 0) return wait_for(0);
        next += got;
        bytes -= got;
    }
    return true;
}

Ending Process::finish() {
    shutdown(socket_, SHUT_RDWR);
    wait_for(0);
    return ending_.value_or(Ending{});
}

std::string Process::take_output() {
    read_output();
    return std::exchange(output_, {});
}

Finished run_command(const Lines& command, const Limits& limits) {
    Process process(command, limits);
    const Ending ending = process.finish();
    return {ending, process.take_output()};
}
