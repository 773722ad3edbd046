#pragma once

#include <fstream>
#include <string>
#include <string_view>

// Opens a file for binary reading, or throws with the cause.
std::ifstream open_file(const std::string& path);

std::string read_file(const std::string& path);

// Writes the whole file or leaves what was there untouched, and throws with the cause.
void write_file(const std::string& path, std::string_view contents);
