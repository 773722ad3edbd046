#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <string>

// Waits until no other process holds the lock at `path`. It only saves work, so a disk without locks is no
// error.
class FileLock {
public:
    explicit FileLock(const std::string& path)
        : file_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
        flock(file_, LOCK_EX);
    }
    FileLock(const FileLock&) = delete;
    FileLock& operator=(const FileLock&) = delete;
    ~FileLock() { close(file_); }

private:
    int file_;
};
