#pragma once

#include <stdexcept>
#include <string>

// What CUCH throws. code() is the cudaError_t that the call returned.
class CudaError : public std::runtime_error {
public:
    CudaError(int code, const std::string& message) : std::runtime_error(message), code_(code) {}
    int code() const { return code_; }

private:
    int code_;
};

// What a stub throws, so that the tools can tell "not written yet" from "wrong".
class NotWritten : public std::runtime_error {
public:
    NotWritten(const std::string& what, const std::string& file)
        : std::runtime_error(what + " is not written yet. Write it in " + file +
                             "; handout.md shows the way.") {}
};
